"""From estimates and their covariance to tests and intervals."""
