"""Searches on the triangle of a least-squares fit."""
