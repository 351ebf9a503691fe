"""Pearson correlations, with p values that allow for the design as the model's do."""

from dataclasses import dataclass
from itertools import combinations
from math import nan

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.inference import few_clusters
from regpipe.inference.estimates import infer
from regpipe.inference.records import Estimate
from regpipe.models.linear.least_squares import LeastSquares, square_triangle
from regpipe.models.model import Model
from regpipe.numerics import distributions, moments
from regpipe.study.schema import StandardErrors


@dataclass(frozen=True)
class Correlation:
    r: float
    p: float
    robust_p: float | None = None  # with the model's robust or clustered errors


def correlations(sample: Sample, names: list[str], model: Model) -> dict[str, dict[str, Correlation]]:
    n, columns, errors = sample.size, [sample.numbers(name) for name in names], model.system.errors
    covariance = moments.covariances(columns, sample.design.weights)
    sd = np.sqrt(np.diag(covariance))
    r = np.clip(covariance / np.outer(sd, sd), -1, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = distributions.t_p(r * np.sqrt((n - 2) / (1 - r * r)), n - 2)
    robust = None if errors == "classical" else _robust_p(sample, columns, r, errors)
    if robust is not None and model.corrects_few_clusters:
        _allow_for_few_clusters(robust, columns, model.system)
    if sample.design.weight_kind == "sampling":
        p = robust
    return {
        a: {
            b: Correlation(float(r[pair]), float(p[pair]), None if robust is None else float(robust[pair]))
            for j, b in enumerate(names)
            if a != b
            for pair in [(min(i, j), max(i, j))]
        }
        for i, a in enumerate(names)
    }


def _robust_p(sample: Sample, columns: list[np.ndarray], r: np.ndarray, errors: StandardErrors) -> np.ndarray:
    """From the sandwich variance of r, by its influence function, on Fisher's z scale."""
    n = sample.size
    share = np.full(n, 1 / n) if sample.design.weights is None else sample.design.weights / sample.design.weights.sum()
    centered = [column - share @ column for column in columns]
    z = [column / np.sqrt(share @ column**2) for column in centered]
    clusters = sample.design.clusters if errors == "cluster" else None
    units = n if clusters is None else sample.design.cluster_count
    p = np.full(r.shape, nan)
    for i, j in combinations(range(len(columns)), 2):
        pull = share * (z[i] * z[j] - r[i, j] / 2 * (z[i] ** 2 + z[j] ** 2))
        if clusters is not None:
            pull = np.bincount(clusters, pull)
        elif sample.design.counts is not None:
            pull /= np.sqrt(sample.design.counts)
        if n > 2 and abs(r[i, j]) < 1 and pull.any():
            se = np.sqrt(pull @ pull * units / (units - 1) * (n - 1) / (n - 2)) / (1 - r[i, j] ** 2)
            p[i, j] = distributions.t_p(np.arctanh(r[i, j]) / se, n - 2 if clusters is None else units - 1)
    return p


def _allow_for_few_clusters(p: np.ndarray, columns: list[np.ndarray], design: LeastSquares) -> None:
    """Where a variable rests on few clusters, its p is at least that of the corrected slope on it."""
    if design.tolerated_size > few_clusters.STRICT:
        return
    for i, predictor in enumerate(columns):
        for j in (j for j in range(len(columns)) if j != i):
            slope, pair = _simple_slope(predictor, columns[j], design), (min(i, j), max(i, j))
            if not slope.rests_on_few_clusters:  # which depends on the predictor alone
                break
            p[pair] = np.maximum(p[pair], slope.p)


def _simple_slope(x: np.ndarray, y: np.ndarray, design: LeastSquares) -> Estimate:
    data = design.weighted(np.array([np.ones(len(x)), x - x.mean(), y])).T
    kind, weights, clusters = design.weight_kind, design.weights, design.clusters
    system = LeastSquares(data, square_triangle(data), "cluster", kind, weights, clusters, design.tolerated_size)
    return infer(system, system.full, alpha=0.05).coefficient(1)  # alpha plays no part in a p value
