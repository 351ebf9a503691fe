"""BCa intervals for b, beta, R² and each ΔR²."""

from dataclasses import dataclass, replace
from math import nan

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.inference.records import Reason, Unavailable
from regpipe.models.capabilities import Resampler, Resamples
from regpipe.models.fit import Fit
from regpipe.models.model import Model
from regpipe.numerics import distributions


@dataclass(frozen=True)
class Interval:
    estimate: float
    se: float
    ci_low: float
    ci_high: float
    reason: Reason | None = None


@dataclass(frozen=True)
class Bootstrap:
    resamples: int
    lost: int  # resamples that lacked a level or could not separate the predictors; they are left out
    clustered: bool
    b: dict[str, Interval]
    beta: dict[str, Interval]
    r2: Interval
    delta_r2: dict[str, Interval]


def bootstrap(model: Model, sample: Sample, fit: Fit, resamples: int, seed: int) -> Bootstrap | Unavailable:
    """Resampling a few clusters understates the error as CR1 does, so what rests on few gets no interval."""
    if fit.perfect:
        return Unavailable(Reason.PERFECT_FIT)
    names = model.coding.names
    slopes = names[int(model.formula.intercept) :]
    withheld = {name for name, estimate in fit.coefficients.items() if estimate.rests_on_few_clusters}
    if withheld >= set(slopes):
        return Unavailable(Reason.RESTS_ON_FEW_CLUSTERS)
    assert isinstance(model.fitted, Resamples)
    resampler = model.fitted.resampler(sample)
    drawn = resampler.draw(resamples, np.random.default_rng(seed))
    drawn = drawn[np.isfinite(drawn).all(axis=1)]
    if len(drawn) < resamples / 4:
        return Unavailable(Reason.LOSES_A_LEVEL)
    observed = resampler.observed()
    accelerations = _accelerations(resampler, observed)
    intervals = [_bca(drawn[:, i], observed[i], accelerations[i], model.alpha) for i in range(len(observed))]
    of_b = intervals[: len(names)]
    of_beta = intervals[len(names) : len(names) + len(slopes)]
    of_r2, *of_gains = intervals[len(names) + len(slopes) :]
    blocks = model.formula.blocks
    return Bootstrap(
        resamples=resamples,
        lost=resamples - len(drawn),
        clustered=model.design.clusters is not None,
        b=_by_name(names, of_b, withheld),
        beta=_by_name(slopes, of_beta, withheld),
        r2=of_r2,
        delta_r2=dict(zip(blocks, of_gains, strict=True)) if len(blocks) > 1 else {},
    )


def _by_name(names: list[str], intervals: list[Interval], withheld: set[str]) -> dict[str, Interval]:
    named = dict(zip(names, intervals, strict=True))
    for name in withheld & named.keys():
        named[name] = replace(named[name], se=nan, ci_low=nan, ci_high=nan, reason=Reason.RESTS_ON_FEW_CLUSTERS)
    return named


def _accelerations(resampler: Resampler, observed: np.ndarray) -> np.ndarray:
    """From the skewness of the jackknife, gathered as power sums so that memory stays flat."""
    sums = np.zeros((4, len(observed)))
    for statistics, ways in resampler.leave_one_out():
        pulls = observed - statistics
        known = np.isfinite(pulls).all(axis=1)
        pulls = pulls[known]
        sums += [ways[known] @ power for power in (np.ones_like(pulls), pulls, pulls**2, pulls * pulls**2)]
    count = sums[0].clip(min=1)
    mean = sums[1] / count
    second = sums[2] - count * mean**2
    third = sums[3] - 3 * mean * sums[2] + 2 * count * mean**3
    return np.divide(third, 6 * np.abs(second) ** 1.5, out=np.zeros(len(mean)), where=second > 0)


def _bca(drawn: np.ndarray, estimate: float, acceleration: float, alpha: float) -> Interval:
    below = float(np.mean(drawn < estimate))
    se = float(drawn.std(ddof=1))
    if below in (0, 1):
        return Interval(float(estimate), se, nan, nan)
    bias = distributions.normal_quantile(below)
    z = bias + distributions.normal_quantile(np.array([alpha / 2, 1 - alpha / 2]))
    shares = distributions.normal_cdf(bias + z / np.maximum(1 - acceleration * z, 1e-6))
    low, high = np.quantile(drawn, shares, method="weibull")
    return Interval(float(estimate), se, float(low), float(high))
