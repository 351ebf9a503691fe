"""The stages in memory: for a notebook, and for checking a study."""
