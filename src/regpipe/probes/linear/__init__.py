"""The probes that only least squares has."""
