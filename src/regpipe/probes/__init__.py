"""What a model's coefficients mean."""
