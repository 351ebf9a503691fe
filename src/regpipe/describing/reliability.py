"""Coefficients of reliability and item statistics, on the analysed cases that have every item."""

from dataclasses import dataclass, field, replace
from math import nan

import numpy as np

from regpipe.describing.one_factor import one_factor_loadings
from regpipe.inference.records import Reason, Unavailable
from regpipe.numerics import distributions, moments

_NO_SPREAD = 1e-10  # an SD that is this share of its mean is only rounding
_SINGULAR = 1e-8  # an eigenvalue of the items' correlations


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
    omega: float = nan  # McDonald's total omega
    spearman_brown: float | None = None  # only of two items
    reasons: dict[str, Reason] = field(default_factory=dict)  # for those two, where `reason` is not theirs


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
    if count < 2:
        return Reliability(n, reason=Reason.ONE_ITEM)
    if n < 3:
        return Reliability(n, spearman_brown=nan if count == 2 else None, reason=Reason.TOO_FEW_CASES)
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
    ci_low, ci_high = (nan, nan) if no_interval else _feldt_interval(cronbach, n, count, alpha)
    found = Reliability(n, cronbach, ci_low, ci_high, items=statistics, reason=no_interval)
    return _with_spearman_brown(found, covariance) if count == 2 else _with_omega(found, covariance)


def _alpha(covariance: np.ndarray) -> float:
    count = len(covariance)
    return moments.ratio(count, count - 1) * (1 - moments.ratio(np.trace(covariance), covariance.sum()))


def _feldt_interval(cronbach: float, n: int, count: int, alpha: float) -> tuple[float, float]:
    def bound(probability: float) -> float:
        return 1 - (1 - cronbach) * distributions.f_quantile(probability, n - 1, (n - 1) * (count - 1))

    return bound(1 - alpha / 2), bound(alpha / 2)


def _with_spearman_brown(scale: Reliability, covariance: np.ndarray) -> Reliability:
    reasons = {"omega": Reason.TWO_ITEMS}
    if _has_constant_item(scale):
        return replace(scale, spearman_brown=nan, reasons=reasons | {"spearman_brown": Reason.CONSTANT_ITEM})
    r = float(_correlations(covariance)[0, 1])
    if 1 + r < _SINGULAR:
        return replace(scale, spearman_brown=nan, reasons=reasons | {"spearman_brown": Reason.COLLINEAR_ITEMS})
    return replace(scale, spearman_brown=2 * r / (1 + r), reasons=reasons)


def _with_omega(scale: Reliability, covariance: np.ndarray) -> Reliability:
    omega = _omega(scale, covariance)
    if isinstance(omega, Unavailable):
        return replace(scale, reasons={"omega": omega.reason})
    return replace(scale, omega=omega)


def _omega(scale: Reliability, covariance: np.ndarray) -> float | Unavailable:
    """Of the sum as it is keyed and in the items' own units, so an item that runs against the rest lowers it."""
    if scale.n <= len(covariance):
        return Unavailable(Reason.TOO_FEW_CASES)
    if _has_constant_item(scale):
        return Unavailable(Reason.CONSTANT_ITEM)
    correlations = _correlations(covariance)
    if np.linalg.eigvalsh(correlations)[0] < _SINGULAR:
        return Unavailable(Reason.COLLINEAR_ITEMS)
    loadings = one_factor_loadings(correlations)
    if loadings is None:
        return Unavailable(Reason.NO_PROPER_SOLUTION)
    variances = np.diag(covariance)
    common = (loadings @ np.sqrt(variances)) ** 2
    unique = (1 - loadings**2) @ variances
    return float(common / (common + unique))


def _has_constant_item(scale: Reliability) -> bool:
    return any(item.sd <= _NO_SPREAD * abs(item.mean) for item in scale.items.values())


def _correlations(covariance: np.ndarray) -> np.ndarray:
    sds = np.sqrt(np.diag(covariance))
    return covariance / np.outer(sds, sds)
