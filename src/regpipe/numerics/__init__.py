"""Arithmetic that knows of no model."""
