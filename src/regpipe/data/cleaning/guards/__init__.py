"""Refusals of data and rules that can be read, but would quietly give wrong numbers."""
