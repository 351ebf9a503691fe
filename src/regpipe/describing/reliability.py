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
    items: dict[str, np.ndarray], weights: np.ndarray | None, alpha: float, *, no_interval: Reason | None
) -> Reliability:
    """Takes keyed answers. The interval is Feldt's, which holds for independent, unweighted cases.

    `no_interval` is the reason to go without it, if there is one.
    """
    complete = ~np.any([np.isnan(answers) for answers in items.values()], axis=0)
    weights = None if weights is None else weights[complete]
    n = moments.cases(int(complete.sum()), weights)
    count = len(items)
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
        variance = covariance[i, i]
        statistics[name] = ItemStatistics(
            mean=moments.mean(columns[i], weights),
            sd=float(np.sqrt(variance)),
            item_rest=moments.ratio(covariance[i, others].sum(), np.sqrt(variance * max(rest.sum(), 0))),
            alpha_if_dropped=_alpha(rest),
        )
    cronbach = _alpha(covariance)
    if no_interval:
        return Reliability(n, cronbach, items=statistics, reason=no_interval)

    def bound(probability: float) -> float:
        return 1 - (1 - cronbach) * distributions.f_quantile(probability, n - 1, (n - 1) * (count - 1))

    return Reliability(n, cronbach, ci_low=bound(1 - alpha / 2), ci_high=bound(alpha / 2), items=statistics)


def _alpha(covariance: np.ndarray) -> float:
    count = len(covariance)
    return moments.ratio(count, count - 1) * (1 - moments.ratio(np.trace(covariance), covariance.sum()))
