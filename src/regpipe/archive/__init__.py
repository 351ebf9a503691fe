"""Making and verifying archives."""
