"""Serial and within-cluster dependence of residuals."""

from dataclasses import dataclass

import numpy as np

from regpipe.inference.records import Reason, Test
from regpipe.numerics import distributions, moments

_EXACT_BELOW = 100


@dataclass(frozen=True)
class Clustering:
    clusters: int
    mean_size: float
    icc: float
    design_effect: float


def durbin_watson(residuals: np.ndarray, basis: np.ndarray) -> Test:
    """Two-sided: exact in small samples, and otherwise normal with the exact mean and variance."""
    (n, size), d = basis.shape, float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))
    df = n - size
    if df < 2:
        return Test(d, reason=Reason.TOO_FEW_CASES)
    if n < _EXACT_BELOW:
        steps = np.diff(np.linalg.qr(basis, "complete").Q[:, size:], axis=0)
        below = _probability_negative(np.linalg.eigvalsh(steps.T @ steps) - d)
        return Test(d, float(np.clip(2 * min(below, 1 - below), 0, 1)))
    steps = np.diff(basis, axis=0)
    gram = steps.T @ steps
    # The squared second differences of the basis, with its ends reflected.
    second = 2 * np.trace(gram) - 2 * np.einsum("ij,ij->", steps[1:], steps[:-1])
    first_trace = 2 * (n - 1) - np.trace(gram)
    second_trace = 2 * (3 * n - 4) - 2 * second + np.square(gram).sum()
    mean = first_trace / df
    variance = 2 * (second_trace - first_trace * mean) / (df * (df + 2))
    return Test(d, float(2 * distributions.normal_cdf(-abs(d - mean) / np.sqrt(variance))))


def _probability_negative(weights: np.ndarray) -> float:
    """Of a weighted sum of squared normals: Imhof's integral, by the trapezoid rule on a log scale."""
    step = 0.04
    scaled = np.exp(np.arange(-36, 36, step))[:, None] * weights
    integrand = np.sin(np.arctan(scaled).sum(axis=1) / 2) * np.exp(-np.log1p(scaled**2).sum(axis=1) / 4)
    return float(0.5 - step * integrand.sum() / np.pi)


def clustering(residuals: np.ndarray, clusters: np.ndarray, weights: np.ndarray | None) -> Clustering:
    """The one-way ANOVA estimate of the intraclass correlation, and Kish's design effect."""
    n, sizes = moments.cases(len(residuals), weights), np.bincount(clusters)
    weights = np.ones(n) if weights is None else weights * (n / weights.sum())
    mass = np.bincount(clusters, weights)
    means = np.bincount(clusters, weights * residuals) / mass
    between = float(mass @ (means - moments.mean(residuals, weights)) ** 2) / (len(sizes) - 1)
    within = moments.ratio(float(weights @ (residuals - means[clusters]) ** 2), n - len(sizes))
    typical = (n - mass @ mass / n) / (len(sizes) - 1)
    icc = moments.ratio(between - within, between + (typical - 1) * within)
    return Clustering(len(sizes), n / len(sizes), icc, 1 + (n / len(sizes) - 1) * icc)
