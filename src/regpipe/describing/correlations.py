"""Pearson correlations, with p values that allow for the design as the model's do."""

from dataclasses import dataclass
from itertools import combinations
from math import nan

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.describing.linear.few_clusters import allow_for_few_clusters
from regpipe.models.model import Model
from regpipe.numerics import distributions, moments
from regpipe.study.features import Feature, StandardErrors


@dataclass(frozen=True)
class Correlation:
    r: float
    p: float
    robust_p: float | None = None  # with the model's robust or clustered errors


def correlations(sample: Sample, names: list[str], model: Model) -> dict[str, dict[str, Correlation]]:
    n = sample.size
    columns = [sample.numbers(name) for name in names]
    covariance = moments.covariances(columns, sample.design.weights)
    sd = np.sqrt(np.diag(covariance))
    r = np.clip(covariance / np.outer(sd, sd), -1, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = distributions.t_p(r * np.sqrt((n - 2) / (1 - r * r)), n - 2)
    robust_p = None
    if model.errors.kind != "classical":
        robust_p = _robust_p(sample, columns, r, model.errors.kind)
        allow_for_few_clusters(robust_p, columns, model)
    if not model.support.allows(Feature.CLASSICAL_CORRELATION_P):
        p = robust_p
    pairs: dict[str, dict[str, Correlation]] = {name: {} for name in names}
    for i, j in combinations(range(len(names)), 2):
        correlation = Correlation(float(r[i, j]), float(p[i, j]), None if robust_p is None else float(robust_p[i, j]))
        pairs[names[i]][names[j]] = correlation
        pairs[names[j]][names[i]] = correlation
    return pairs


def _robust_p(sample: Sample, columns: list[np.ndarray], r: np.ndarray, errors: StandardErrors) -> np.ndarray:
    """Above the diagonal. From the sandwich variance of r, by its influence function, on Fisher's z scale."""
    n = sample.size
    design = sample.design
    share = np.full(n, 1 / n) if design.weights is None else design.weights / design.weights.sum()
    centered = [column - share @ column for column in columns]
    z = [column / np.sqrt(share @ column**2) for column in centered]
    clusters = design.clusters if errors == "cluster" else None
    units = n if clusters is None else design.cluster_count
    df = n - 2 if clusters is None else units - 1
    p = np.full(r.shape, nan)
    for i, j in combinations(range(len(columns)), 2):
        pull = share * (z[i] * z[j] - r[i, j] / 2 * (z[i] ** 2 + z[j] ** 2))
        if clusters is not None:
            pull = np.bincount(clusters, pull)
        elif design.counts is not None:
            pull /= np.sqrt(design.counts)
        if n > 2 and abs(r[i, j]) < 1 and pull.any():
            se = np.sqrt(pull @ pull * units / (units - 1) * (n - 1) / (n - 2)) / (1 - r[i, j] ** 2)
            p[i, j] = distributions.t_p(np.arctanh(r[i, j]) / se, df)
    return p
