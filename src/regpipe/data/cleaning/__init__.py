"""From a table and a study file to the values that a model uses."""
