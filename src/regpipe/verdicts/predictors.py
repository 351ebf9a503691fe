"""Verdicts on how the predictors relate to each other: collinearity and suppression."""

from dataclasses import dataclass
from itertools import combinations

from regpipe.statistics.collinearity import Collinearity
from regpipe.statistics.descriptives import Correlation
from regpipe.statistics.design import INTERCEPT
from regpipe.statistics.fit import Fit
from regpipe.study.terms import Formula
from regpipe.verdicts.checks import Check, check

SERIOUS_VIF, NOTABLE_VIF = 10, 4
CONDITION_INDEX, VARIANCE_PROPORTION = 30, 0.90
HIGH_CORRELATION = 0.70
SUPPRESSION = 0.05


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    r: float
    high: bool  # otherwise it only passes the largest correlation with the outcome


def collinearity_check(indices: Collinearity, fit: Fit, formula: Formula) -> Check:
    """A product is bound to correlate with its parts, so each term is judged without products and powers."""
    has_products = bool(formula.multiplied)
    vifs = {name: term.vif_per_df for name, term in fit.terms.items()}
    own = indices.additive_vif if has_products else vifs
    shared = []
    for dimension, index in enumerate(indices.condition_indices):
        heavy = [
            name for name, shares in indices.variance_proportions.items() if shares[dimension] > VARIANCE_PROPORTION
        ]
        shared += [heavy] if index > CONDITION_INDEX and len(heavy) > 1 else []
    simple = {name for name in fit.coefficients if name != INTERCEPT}
    if has_products:
        simple = {
            name for name in simple if name.partition("[")[0] in own and own[name.partition("[")[0]] > NOTABLE_VIF
        }
    entangled = [name for heavy in shared if len(simple.intersection(heavy)) > 1 for name in heavy if name in simple]
    findings: dict[str, list[str] | bool] = {
        "serious_vif": [name for name, vif in own.items() if vif > SERIOUS_VIF],
        "condition": entangled,
        "notable_vif": [name for name, vif in own.items() if NOTABLE_VIF < vif <= SERIOUS_VIF],
        "structural_vif": [name for name, vif in vifs.items() if own.get(name, 0) <= NOTABLE_VIF < vif],
        "harmless_condition": [] if entangled else [name for heavy in shared for name in heavy],
    }
    return check(findings, {"serious_vif", "condition"})


def notable_pairs(correlations: dict[str, dict[str, Correlation]], formula: Formula) -> list[Pair]:
    predictors = [name for name in formula.predictors if name in correlations]
    with_outcome = max((abs(correlations[formula.outcome.variable][name].r) for name in predictors), default=0)
    every = ((a, b, correlations[a][b].r) for a, b in combinations(predictors, 2))
    pairs = [
        Pair(a, b, r, abs(r) > HIGH_CORRELATION) for a, b, r in every if abs(r) > min(HIGH_CORRELATION, with_outcome)
    ]
    return sorted(pairs, key=lambda pair: -abs(pair.r))


def suppressed(fit: Fit, formula: Formula, alpha: float) -> dict[str, str]:
    """Significant slopes that the other predictors reverse or strengthen."""
    if formula.multiplied:
        return {}
    found = {}
    for name in fit.terms:
        slope = fit.coefficients.get(name)
        if slope and slope.p < alpha and slope.part is not None and slope.zero_order is not None:
            if slope.part * slope.zero_order < 0 and min(abs(slope.part), abs(slope.zero_order)) >= SUPPRESSION:
                found[name] = "reversed"
            elif abs(slope.part) - abs(slope.zero_order) >= SUPPRESSION:
                found[name] = "strengthened"
    return found
