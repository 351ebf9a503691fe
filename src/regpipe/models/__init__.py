"""A formula fitted to a sample."""
