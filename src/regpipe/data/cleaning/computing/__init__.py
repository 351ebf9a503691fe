"""Variables that are made from others: those under `compute`, and the scales that they or a rule name."""
