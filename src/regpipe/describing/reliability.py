"""Cronbach's alpha and item statistics, on the analysed cases that have every item."""

from dataclasses import dataclass, field
from math import nan

import numpy as np

from regpipe.inference.records import Reason
from regpipe.numerics import distributions, moments


@dataclass(frozen=True)
class ItemStatistics:
    mean: float
    sd: float
    item_rest: float
    alpha_if_dropped: float


@dataclass(frozen=True)
class Reliability:
    n: int
    alpha: float = nan
    ci_low: float = nan
    ci_high: float = nan
    items: dict[str, ItemStatistics] = field(default_factory=dict)
    reason: Reason | None = None


def reliability(
    items: dict[str, np.ndarray], weights: np.ndarray | None, alpha: float, *, simple_sample: bool
) -> Reliability:
    """Takes keyed answers. The interval is Feldt's, which holds for independent, unweighted cases."""
    complete = ~np.any([np.isnan(answers) for answers in items.values()], axis=0)
    weights = None if weights is None else weights[complete]
    n, count = moments.cases(int(complete.sum()), weights), len(items)
    if count < 2 or n < 3:
        return Reliability(n, reason=Reason.ONE_ITEM if count < 2 else Reason.TOO_FEW_CASES)
    columns = list(items.values())
    if not complete.all():
        columns = [answers[complete] for answers in columns]
    covariance = moments.covariances(columns, weights)
    statistics = {}
    for i, name in enumerate(items):
        others = np.arange(count) != i
        rest = covariance[np.ix_(others, others)]
        item_rest = moments.ratio(covariance[i, others].sum(), np.sqrt(covariance[i, i] * max(rest.sum(), 0)))
        center = moments.mean(columns[i], weights)
        statistics[name] = ItemStatistics(center, float(np.sqrt(covariance[i, i])), item_rest, _alpha(rest))
    value = _alpha(covariance)
    if not simple_sample:
        return Reliability(n, value, items=statistics, reason=Reason.COMPLEX_DESIGN)
    tails = (1 - alpha / 2, alpha / 2)
    low, high = (1 - (1 - value) * distributions.f_quantile(tail, n - 1, (n - 1) * (count - 1)) for tail in tails)
    return Reliability(n, value, low, high, statistics)


def _alpha(covariance: np.ndarray) -> float:
    count = len(covariance)
    return moments.ratio(count, count - 1) * (1 - moments.ratio(np.trace(covariance), covariance.sum()))
