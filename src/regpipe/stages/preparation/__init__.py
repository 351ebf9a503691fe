"""Stages that make what other stages read."""
