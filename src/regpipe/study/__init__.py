"""The study file: its schema, its terms and its rules."""
