"""The descriptions that borrow a test from least squares."""
