"""Drafting a study file from a data file."""
