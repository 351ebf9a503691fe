"""The cases that a model analyses, and their design."""
