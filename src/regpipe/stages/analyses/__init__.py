"""Stages whose results are reported."""
