"""What to do about each check that failed."""
