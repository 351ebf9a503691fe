"""The sample and its measures."""
