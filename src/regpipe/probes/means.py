"""Adjusted means of a categorical predictor's levels, and their pairwise differences."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from regpipe.inference.records import Estimate, Reason, inline
from regpipe.numerics import distributions
from regpipe.probes.contrasts import Contrasts


@dataclass(frozen=True)
class MarginalMean:
    mean: float
    se: float
    ci_low: float
    ci_high: float
    reason: Reason | None = None


@dataclass(frozen=True)
class PairwiseDifference:
    """The second level less the first."""

    first: str
    second: str
    p_holm: float
    estimate: Estimate = inline()


def marginal_means(contrasts: Contrasts, name: str) -> dict[str, MarginalMean]:
    means = {}
    for level, row in _rows_by_level(contrasts, name).items():
        estimate = contrasts.estimate(row)
        means[level] = MarginalMean(
            mean=estimate.b, se=estimate.se, ci_low=estimate.ci_low, ci_high=estimate.ci_high, reason=estimate.reason
        )
    return means


def pairwise_differences(contrasts: Contrasts, name: str) -> list[PairwiseDifference]:
    rows = _rows_by_level(contrasts, name)
    pairs = list(combinations(rows, 2))
    estimates = [contrasts.estimate(rows[second] - rows[first]) for first, second in pairs]
    adjusted = distributions.holm([estimate.p for estimate in estimates])
    return [
        PairwiseDifference(first, second, p_holm, estimate)
        for (first, second), p_holm, estimate in zip(pairs, adjusted, estimates, strict=True)
    ]


def _rows_by_level(contrasts: Contrasts, name: str) -> dict[str, np.ndarray]:
    return {level: contrasts.row({name: level}) for level in contrasts.coding.factors[name].levels}
