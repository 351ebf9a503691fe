"""BCa intervals for b, beta, R² and each ΔR²."""

from dataclasses import dataclass
from math import nan

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.inference.records import Reason, Unavailable
from regpipe.models.fit import Fit, cumulative_blocks
from regpipe.models.linear.resampling import Units
from regpipe.models.model import Model, beta_scales_from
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


class _Statistics:
    """Everything that gets an interval, as one row for each row of totals."""

    def __init__(self, model: Model, sample: Sample) -> None:
        self.model, system, coding = model, model.system, model.coding
        blocks = [coding.part_values(part, sample.variables[part.variable]) for part in model.formula.parts]
        self._ends = np.cumsum([len(block) for block in blocks])
        values = np.concatenate([*blocks, [system.unweighted(system.data[:, -1])]])
        values -= values.mean(axis=1, keepdims=True)
        cases, weights = (np.ones(system.rows) if own is None else own for own in (system.counts, system.weights))
        extras = np.concatenate([[cases, weights], values * weights, values**2 * weights])
        self.units = Units(system, system.clusters, extras.T)
        steps = [(), *cumulative_blocks(model).values()]
        self._sizes = [len(coding.positions(terms, with_intercept=True)) for terms in steps]

    def __call__(self, totals: np.ndarray) -> np.ndarray:
        system, factors = self.model.system, self.units.factors(totals)
        b = system.full.b + self.units.shifts(factors)
        n, mass, *sums = self.units.extras(totals).T
        first, second = np.split(np.array(sums) / mass, 2)
        left = np.cumsum(np.square(factors @ system.r[:, -1])[:, ::-1], axis=1)[:, ::-1]
        with np.errstate(divide="ignore", invalid="ignore"):
            *spreads, outcome = np.split(np.sqrt((second - first**2) * n / (n - 1)), self._ends)
            by_part = dict(zip(self.model.formula.parts, spreads, strict=True))
            beta = b * beta_scales_from(self.model.coding, by_part, outcome).T
            r2 = 1 - left[:, self._sizes] / left[:, self._sizes[:1]]
        return np.column_stack([b, beta[:, int(self.model.formula.intercept) :], r2[:, -1], np.diff(r2)])


def bootstrap(model: Model, sample: Sample, fit: Fit, resamples: int, seed: int) -> Bootstrap | Unavailable:
    """Resampling a few clusters understates the error as CR1 does, so what rests on few gets no interval."""
    if not model.system.full.sse:
        return Unavailable(Reason.PERFECT_FIT)
    withheld = {name for name, estimate in fit.coefficients.items() if estimate.rests_on_few_clusters}
    if withheld >= set(model.coding.names[int(model.formula.intercept) :]):
        return Unavailable(Reason.RESTS_ON_FEW_CLUSTERS)
    statistics, rng = _Statistics(model, sample), np.random.default_rng(seed)
    units = statistics.units
    drawn = np.concatenate([statistics(totals) for _, totals in units.resamples(resamples, rng)])
    drawn = drawn[np.isfinite(drawn).all(axis=1)]
    if len(drawn) < resamples / 4:
        return Unavailable(Reason.LOSES_A_LEVEL)
    estimates = statistics(units.whole()[None])[0]
    accelerations = _accelerations(statistics, estimates)
    intervals = (_bca(*each, model.alpha) for each in zip(drawn.T, estimates, accelerations, strict=True))
    names = model.coding.names

    def next_for(name: str) -> Interval:
        interval = next(intervals)
        return (
            Interval(interval.estimate, nan, nan, nan, Reason.RESTS_ON_FEW_CLUSTERS) if name in withheld else interval
        )

    return Bootstrap(
        resamples=resamples,
        lost=resamples - len(drawn),
        clustered=model.system.clusters is not None,
        b={name: next_for(name) for name in names},
        beta={name: next_for(name) for name in names[int(model.formula.intercept) :]},
        r2=next(intervals),
        delta_r2={block: next(intervals) for block in model.formula.blocks if len(model.formula.blocks) > 1},
    )


def _accelerations(statistics: _Statistics, estimates: np.ndarray) -> np.ndarray:
    """From the skewness of the jackknife, gathered as power sums so that memory stays flat."""
    sums = np.zeros((4, len(estimates)))
    for totals, times in statistics.units.leave_one_out():
        pulls = estimates - statistics(totals)
        known = np.isfinite(pulls).all(axis=1)
        pulls = pulls[known]
        sums += [times[known] @ power for power in (np.ones_like(pulls), pulls, pulls**2, pulls * pulls**2)]
    count = sums[0].clip(min=1)
    mean = sums[1] / count
    second, third = sums[2] - count * mean**2, sums[3] - 3 * mean * sums[2] + 2 * count * mean**3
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
