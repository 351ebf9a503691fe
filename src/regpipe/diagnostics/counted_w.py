"""Shapiro and Wilk's W of rows that count many cases, which scipy could give only after writing every case out."""

import numpy as np

from regpipe.numerics import distributions, moments
from regpipe.numerics.matrices import blocks

_RANKS_AT_ONCE = 100_000
# Royston's (1995) corrections to the two outermost weights, as polynomials in 1/sqrt(n).
_CORRECTIONS = [
    [-2.706056, 4.434685, -2.07119, -0.147981, 0.221157, 0],
    [-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0],
]


def counted_w(values: np.ndarray, counts: np.ndarray) -> float:
    """The weights are symmetric, so each rank of the lower half is paired with one of the upper. Ranks start at 0."""
    n = int(counts.sum())
    centered = values - moments.mean(values, counts)
    order = np.argsort(centered)
    ordered = centered[order]
    ends = np.cumsum(counts[order])

    def scores_and_spreads(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low = ordered[np.searchsorted(ends, ranks, "right")]
        high = ordered[np.searchsorted(ends, n - 1 - ranks, "right")]
        return -distributions.normal_quantile((ranks + 0.625) / (n + 0.25)), high - low

    squares = 0.0
    products = 0.0
    for block in blocks(n // 2, _RANKS_AT_ONCE):
        scores, spreads = scores_and_spreads(np.arange(block.start, min(block.stop, n // 2)))
        squares += 2 * float(scores @ scores)
        products += float(scores @ spreads)
    scores, spreads = scores_and_spreads(np.arange(len(_CORRECTIONS)))
    outer_weights = scores / squares**0.5 + [np.polyval(correction, n**-0.5) for correction in _CORRECTIONS]
    inner_scale = np.sqrt((1 - 2 * outer_weights @ outer_weights) / (squares - 2 * scores @ scores))
    weighted_sum = float(outer_weights @ spreads + inner_scale * (products - scores @ spreads))
    return weighted_sum**2 / (n * moments.mean(centered**2, counts))
