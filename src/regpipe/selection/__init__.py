"""Choosing terms by a search."""
