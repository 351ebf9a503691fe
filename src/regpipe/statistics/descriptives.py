"""Descriptive statistics and correlations of the untransformed variables."""

from dataclasses import dataclass
from itertools import combinations
from math import nan

import numpy as np

from regpipe.data.sample import Sample
from regpipe.data.variables import Categorical
from regpipe.statistics import distributions, moments
from regpipe.statistics.clouds import Axis, Cloud, cloud, histogram
from regpipe.study.schema import StandardErrors

MATRIX_VARIABLES = 7


@dataclass(frozen=True)
class Descriptive:
    mean: float
    sd: float
    min: float
    max: float
    skewness: float
    kurtosis: float


@dataclass(frozen=True)
class Frequency:
    n: int
    share: float  # weighted, where there are weights


@dataclass(frozen=True)
class Correlation:
    r: float
    p: float
    robust_p: float | None = None  # with the model's robust or clustered errors


@dataclass(frozen=True)
class ScatterMatrix:
    names: list[str]
    histograms: list[tuple[np.ndarray, np.ndarray]]
    clouds: dict[tuple[int, int], Cloud]  # by column and row


def describe(values: np.ndarray, weights: np.ndarray | None) -> Descriptive:
    center, sd = moments.mean(values, weights), moments.spread(values, weights)
    return Descriptive(center, sd, float(values.min()), float(values.max()), *moments.shape(values, weights))


def frequencies(variable: Categorical, weights: np.ndarray | None) -> dict[str, Frequency]:
    counts, mass = np.bincount(variable.codes), np.bincount(variable.codes, weights)
    return {level: Frequency(int(counts[i]), float(mass[i] / mass.sum())) for i, level in enumerate(variable.levels)}


def correlations(sample: Sample, names: list[str], errors: StandardErrors) -> dict[str, dict[str, Correlation]]:
    n, columns = len(sample), [sample.numbers(name) for name in names]
    covariance = moments.covariances(columns, sample.weights)
    sd = np.sqrt(np.diag(covariance))
    r = np.clip(covariance / np.outer(sd, sd), -1, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = distributions.t_p(r * np.sqrt((n - 2) / (1 - r * r)), n - 2)
    robust = None if errors == "classical" else _robust_p(sample, columns, r, errors)
    if sample.weight_kind == "sampling":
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
    n = len(sample)
    share = np.full(n, 1 / n) if sample.weights is None else sample.weights / sample.weights.sum()
    centered = [column - share @ column for column in columns]
    z = [column / np.sqrt(share @ column**2) for column in centered]
    clusters = sample.clusters if errors == "cluster" else None
    units = n if clusters is None else sample.cluster_count
    p = np.full(r.shape, nan)
    for i, j in combinations(range(len(columns)), 2):
        pull = share * (z[i] * z[j] - r[i, j] / 2 * (z[i] ** 2 + z[j] ** 2))
        pull = pull if clusters is None else np.bincount(clusters, pull)
        if n > 2 and abs(r[i, j]) < 1 and pull.any():
            se = np.sqrt(pull @ pull * units / (units - 1) * (n - 1) / (n - 2)) / (1 - r[i, j] ** 2)
            p[i, j] = distributions.t_p(np.arctanh(r[i, j]) / se, n - 2 if clusters is None else units - 1)
    return p


def scatter_matrix(sample: Sample, names: list[str], with_outcome: dict[str, Correlation]) -> ScatterMatrix:
    """Of the outcome, which comes first, and the predictors that go with it most closely."""
    closest = sorted(with_outcome, key=lambda name: -abs(with_outcome[name].r))[: MATRIX_VARIABLES - 1]
    shown = [name for name in names if name == names[0] or name in closest]
    axes = [Axis(sample.numbers(name)) for name in shown]
    return ScatterMatrix(
        shown,
        [histogram(axis.values, sample.weights) for axis in axes],
        {(i, j): cloud(axes[i], axes[j], sample.weights, smooth=True) for i, j in combinations(range(len(shown)), 2)},
    )
