"""Descriptive statistics of the untransformed variables."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.variables import Categorical
from regpipe.describing.correlations import Correlation
from regpipe.numerics import moments
from regpipe.numerics.clouds import Axis, Cloud, cloud, histogram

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
class ScatterMatrix:
    names: list[str]
    histograms: list[tuple[np.ndarray, np.ndarray]]
    clouds: dict[tuple[int, int], Cloud]  # by column and row


def describe(values: np.ndarray, weights: np.ndarray | None) -> Descriptive:
    skewness, kurtosis = moments.shape(values, weights)
    return Descriptive(
        mean=moments.mean(values, weights),
        sd=moments.spread(values, weights),
        min=float(values.min()),
        max=float(values.max()),
        skewness=skewness,
        kurtosis=kurtosis,
    )


def frequencies(variable: Categorical, weights: np.ndarray | None) -> dict[str, Frequency]:
    counts = np.bincount(variable.codes, moments.counts_among(weights))
    mass = np.bincount(variable.codes, weights)
    return {level: Frequency(int(counts[i]), float(mass[i] / mass.sum())) for i, level in enumerate(variable.levels)}


def scatter_matrix(sample: Sample, names: list[str], with_outcome: dict[str, Correlation]) -> ScatterMatrix:
    """Of the outcome, which comes first, and the predictors that go with it most closely."""
    closest = sorted(with_outcome, key=lambda name: -abs(with_outcome[name].r))[: MATRIX_VARIABLES - 1]
    shown = [name for name in names if name == names[0] or name in closest]
    axes = [Axis(sample.numbers(name)) for name in shown]
    weights = sample.design.weights
    histograms = [histogram(axis.values, weights) for axis in axes]
    clouds = {(i, j): cloud(axes[i], axes[j], weights, smooth=True) for i, j in combinations(range(len(shown)), 2)}
    return ScatterMatrix(shown, histograms, clouds)
