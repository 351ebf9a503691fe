"""Means, spreads and shapes, with or without weights. Weights of an integer type count identical cases."""

from math import nan

import numpy as np


def counts_among(weights: np.ndarray | None) -> np.ndarray | None:
    return weights if weights is not None and weights.dtype.kind == "i" else None


def cases(rows: int, weights: np.ndarray | None) -> int:
    counts = counts_among(weights)
    return rows if counts is None else int(counts.sum())


def mean(x: np.ndarray, weights: np.ndarray | None) -> float:
    return float(x.mean() if weights is None else weights @ x / weights.sum())


def spread(x: np.ndarray, weights: np.ndarray | None) -> float:
    """The standard deviation, with n - 1 for n cases whatever other weights add up to."""
    n = cases(len(x), weights)
    if n < 2:
        return nan
    return float(np.sqrt(mean(np.square(x - mean(x, weights)), weights) * n / (n - 1)))


def quantiles(x: np.ndarray, counts: np.ndarray | None, shares: list[float]) -> np.ndarray:
    if counts is None:
        return np.asarray(np.quantile(x, shares))
    order = np.argsort(x)
    ends = np.cumsum(counts[order])
    ranks = np.multiply(shares, counts.sum() - 1)
    below = x[order[np.searchsorted(ends, np.floor(ranks), "right")]]
    above = x[order[np.searchsorted(ends, np.ceil(ranks), "right")]]
    return below + (above - below) * (ranks % 1)


def shape(x: np.ndarray, weights: np.ndarray | None) -> tuple[float, float]:
    """Skewness and excess kurtosis of type 2, as SPSS prints them."""
    n = cases(len(x), weights)
    sd = spread(x, weights)
    if n < 3 or not sd > 0:
        return nan, nan
    z = (x - mean(x, weights)) / (sd * np.sqrt((n - 1) / n))
    squares = z * z
    skewness = mean(squares * z, weights) * (n * (n - 1)) ** 0.5 / (n - 2)
    if n < 4:
        return skewness, nan
    excess = mean(squares * squares, weights) - 3
    return skewness, ((n + 1) * excess + 6) * (n - 1) / ((n - 2) * (n - 3))


def covariances(columns: list[np.ndarray], weights: np.ndarray | None) -> np.ndarray:
    rows = np.array(columns, float)
    for row in rows:
        row -= mean(row, weights)
    n = cases(rows.shape[1], weights)
    if weights is not None:
        rows *= np.sqrt(weights * (n / weights.sum()))
    return rows @ rows.T / (n - 1)


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else nan


def group_sums(columns: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column) for column in columns.T])
