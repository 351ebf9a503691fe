"""One module for each stage of an analysis."""
