"""The expressions under `compute`: their grammar, their trees, and their text. Nothing in them is run as code."""
