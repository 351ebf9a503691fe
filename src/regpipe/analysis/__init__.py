"""The stages of an analysis, for the workflow and for notebooks alike."""
