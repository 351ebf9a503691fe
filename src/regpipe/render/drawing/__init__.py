"""From a chart to a matplotlib Figure. Lengths are in points.

Margins come from the measured width of the text. matplotlib's own layout engines would draw every figure twice.
"""
