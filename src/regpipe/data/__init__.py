"""From a data file to the scored sample of a model."""
