"""Shapiro-Wilk's test for residuals, and Mardia's for the variables together."""

from dataclasses import dataclass
from math import asin, exp, log, pi

import numpy as np
from numpy import polyval

from regpipe import limits
from regpipe.inference.records import Reason, Test, Unavailable
from regpipe.numerics import distributions, moments
from regpipe.numerics.matrices import blocks, null_columns, triangle

SHAPIRO_CASES = 5000


@dataclass(frozen=True)
class Mardia:
    skewness: float
    skewness_test: Test
    kurtosis: float
    kurtosis_test: Test


def _normal_scores(ranks: np.ndarray, n: int) -> np.ndarray:
    """Ranks start at 0."""
    return distributions.normal_quantile((ranks + 0.625) / (n + 0.25))


def shapiro_wilk(values: np.ndarray, counts: np.ndarray | None = None) -> Test:
    """Royston's (1995) approximation, whose p holds up to 5,000 cases. scipy.stats would cost 0.3 s to import."""
    n = moments.cases(len(values), counts)
    if n < 3:
        return Test(reason=Reason.TOO_FEW_CASES)
    centered = values - moments.mean(values, counts)
    w = min(1 - 1e-16, _shapiro_sum(centered, counts, n) ** 2 / (n * moments.mean(centered**2, counts)))
    if n > SHAPIRO_CASES:
        return Test(w, reason=Reason.TOO_MANY_CASES)
    if n == 3:
        return Test(w, max(0, 6 / pi * (asin(w**0.5) - asin(0.75**0.5))))
    if n <= 11:
        value = -log(max(0.459 * n - 2.273 - log(1 - w), 1e-300))
        mean = polyval([-0.0006714, 0.025054, -0.39978, 0.544], n)
        log_sd = polyval([-0.0020322, 0.062767, -0.77857, 1.3822], n)
    else:
        value = log(1 - w)
        mean = polyval([0.0038915, -0.083751, -0.31082, -1.5861], log(n))
        log_sd = polyval([0.0030302, -0.082676, -0.4803], log(n))
    return Test(w, float(distributions.normal_cdf((mean - value) / exp(log_sd))))


def _shapiro_sum(values: np.ndarray, counts: np.ndarray | None, n: int) -> float:
    """Of the ordered values, each times its weight. Ranks are taken in blocks, as a row may count millions."""
    order = slice(None) if counts is None else np.argsort(values)
    ordered = np.sort(values) if counts is None else values[order]
    ends = None if counts is None else np.cumsum(counts[order])

    def spread_at(ranks: np.ndarray) -> np.ndarray:
        """The weights are symmetric, so each rank of the lower half is paired with one of the upper."""
        low, high = (own if ends is None else np.searchsorted(ends, own, "right") for own in (ranks, n - 1 - ranks))
        return ordered[high] - ordered[low]

    squares = products = 0.0
    for block in blocks(n // 2, 100_000):
        ranks = np.arange(block.start, min(block.stop, n // 2))
        scores = -_normal_scores(ranks, n)
        squares, products = squares + 2 * float(scores @ scores), products + float(scores @ spread_at(ranks))
    if n == 3:
        return products / squares**0.5
    corrections = [
        polyval([-2.706056, 4.434685, -2.07119, -0.147981, 0.221157, 0], n**-0.5),
        polyval([-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0], n**-0.5),
    ][: 2 if n > 5 else 1]
    outer_ranks = np.arange(len(corrections))
    scores, spreads = -_normal_scores(outer_ranks, n), spread_at(outer_ranks)
    outer = scores / squares**0.5 + corrections
    inner_scale = np.sqrt((1 - 2 * outer @ outer) / (squares - 2 * scores @ scores))
    return float(outer @ spreads + inner_scale * (products - scores @ spreads))


def mardia(columns: list[np.ndarray], counts: np.ndarray | None = None) -> Mardia | Unavailable:
    """From third moments of the whitened variables, not from all pairs of cases, so it is linear in n."""
    n = moments.cases(len(columns[0]), counts)
    size = len(columns)
    if size > limits.MULTIVARIATE_COLUMNS:
        return Unavailable(Reason.TOO_MANY_VARIABLES)
    centered = np.array([column - moments.mean(column, counts) for column in columns])
    r = triangle((centered if counts is None else centered * np.sqrt(counts)).T)
    if n <= size + 1 or len(null_columns(r)):
        return Unavailable(Reason.UNDEFINED)
    whitening = np.linalg.inv(r).T * n**0.5
    third = np.zeros((size, size, size))  # filled where the second index is at least the first
    fourth = 0.0
    for rows in blocks(len(columns[0]), 4096):
        z = whitening @ centered[:, rows]
        times = 1 if counts is None else counts[rows]
        for i in range(size):
            third[i, i:] += (z[i] * times * z[i:]) @ z.T
        fourth += float((np.square(np.square(z).sum(axis=0)) * times).sum())
    skewness = float(((2 - np.eye(size))[:, :, None] * (third / n) ** 2).sum())
    kurtosis = fourth / n
    chi2 = n * skewness / 6
    df = size * (size + 1) * (size + 2) // 6
    deviate = (kurtosis - size * (size + 2)) / (8 * size * (size + 2) / n) ** 0.5
    return Mardia(
        skewness=skewness,
        skewness_test=Test(chi2, distributions.chi2_p(chi2, df), df1=df),
        kurtosis=kurtosis,
        kurtosis_test=Test(deviate, distributions.normal_p(deviate)),
    )
