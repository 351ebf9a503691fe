"""What page one says of the terms and the groups."""
