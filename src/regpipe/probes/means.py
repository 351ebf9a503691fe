"""Adjusted means of a categorical predictor's levels, and their pairwise differences."""

from dataclasses import dataclass
from itertools import combinations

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
    estimates = {level: contrasts.estimate({name: level}) for level in contrasts.coding.factors[name].levels}
    return {level: MarginalMean(e.b, e.se, e.ci_low, e.ci_high, e.reason) for level, e in estimates.items()}


def pairwise_differences(contrasts: Contrasts, name: str) -> list[PairwiseDifference]:
    rows = {level: contrasts.row({name: level}) for level in contrasts.coding.factors[name].levels}
    estimates = {(a, b): contrasts.inference.estimate(rows[b] - rows[a]) for a, b in combinations(rows, 2)}
    adjusted = distributions.holm([estimate.p for estimate in estimates.values()])
    return [PairwiseDifference(*pair, p, e) for (pair, e), p in zip(estimates.items(), adjusted, strict=True)]
