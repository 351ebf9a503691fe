"""The dependence of residuals within clusters."""

from dataclasses import dataclass

import numpy as np

from regpipe.numerics import moments


@dataclass(frozen=True)
class Clustering:
    clusters: int
    mean_size: float
    icc: float
    design_effect: float


def clustering(residuals: np.ndarray, clusters: np.ndarray, weights: np.ndarray | None) -> Clustering:
    """The one-way ANOVA estimate of the intraclass correlation, and Kish's design effect."""
    n = moments.cases(len(residuals), weights)
    weights = np.ones(n) if weights is None else weights * (n / weights.sum())
    mass = np.bincount(clusters, weights)
    count = len(mass)
    means = np.bincount(clusters, weights * residuals) / mass
    between = float(mass @ (means - moments.mean(residuals, weights)) ** 2) / (count - 1)
    within = moments.ratio(float(weights @ (residuals - means[clusters]) ** 2), n - count)
    typical_size = (n - mass @ mass / n) / (count - 1)
    icc = moments.ratio(between - within, between + (typical_size - 1) * within)
    return Clustering(clusters=count, mean_size=n / count, icc=icc, design_effect=1 + (n / count - 1) * icc)
