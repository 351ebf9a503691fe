"""Verdicts on how the predictors relate to each other: collinearity and suppression."""

from dataclasses import dataclass
from itertools import combinations

from regpipe.describing.correlations import Correlation
from regpipe.diagnostics.collinearity import Collinearity
from regpipe.inference.significance import is_significant
from regpipe.models.coding import Coding
from regpipe.models.fit import Fit
from regpipe.study.terms import Formula
from regpipe.verdicts.checks import Check, Observed, check

SERIOUS_VIF = 10
NOTABLE_VIF = 4
CONDITION_INDEX = 30
VARIANCE_PROPORTION = 0.90
HIGH_CORRELATION = 0.70
SUPPRESSION = 0.05


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    r: float
    high: bool  # otherwise it only passes the largest correlation with the outcome


def judged_vifs(indices: Collinearity, fit: Fit, formula: Formula) -> dict[str, float]:
    """A product is bound to correlate with its parts, so each term is judged without products and powers."""
    return indices.additive_vif if formula.multiplied else {name: term.vif_per_df for name, term in fit.terms.items()}


def collinearity_check(indices: Collinearity, fit: Fit, coding: Coding) -> Check:
    vifs = judged_vifs(indices, fit, coding.formula)
    # A rare reference level, or a mean far from zero, gives a high index although no two predictors overlap.
    inflated = {
        column.name: column.term
        for column in coding.columns
        if column.term and vifs.get(column.term.name, 0) > NOTABLE_VIF
    }
    sharing = []
    entangled = []
    for dimension, index in enumerate(indices.condition_indices):
        heavy = [
            name for name, shares in indices.variance_proportions.items() if shares[dimension] > VARIANCE_PROPORTION
        ]
        if index > CONDITION_INDEX and len(heavy) > 1:
            sharing += heavy
            overlapping = [name for name in heavy if name in inflated]
            if len({inflated[name] for name in overlapping}) > 1:
                entangled += overlapping
    findings: Observed = {
        "serious_vif": [name for name, vif in vifs.items() if vif > SERIOUS_VIF],
        "condition": entangled,
        "notable_vif": [name for name, vif in vifs.items() if NOTABLE_VIF < vif <= SERIOUS_VIF],
        "structural_vif": [
            name for name, term in fit.terms.items() if vifs.get(name, 0) <= NOTABLE_VIF < term.vif_per_df
        ],
        "harmless_condition": [] if entangled else sharing,
    }
    return check(findings, serious={"serious_vif", "condition"}, remarks={"harmless_condition"})


def notable_pairs(correlations: dict[str, dict[str, Correlation]], formula: Formula) -> list[Pair]:
    predictors = [name for name in formula.predictors if name in correlations]
    with_outcome = max((abs(correlations[formula.outcome.variable][name].r) for name in predictors), default=0)
    pairs = []
    for first, second in combinations(predictors, 2):
        r = correlations[first][second].r
        if abs(r) > min(HIGH_CORRELATION, with_outcome):
            pairs.append(Pair(first, second, r, high=abs(r) > HIGH_CORRELATION))
    return sorted(pairs, key=lambda pair: -abs(pair.r))


def suppressed(fit: Fit, formula: Formula, alpha: float) -> dict[str, str]:
    """Significant slopes that the other predictors reverse or strengthen."""
    if formula.multiplied:
        return {}
    found = {}
    for name in fit.terms:
        slope = fit.coefficients.get(name)
        if slope is None or slope.part is None or slope.zero_order is None or not is_significant(slope.p, alpha):
            continue
        if slope.part * slope.zero_order < 0 and min(abs(slope.part), abs(slope.zero_order)) >= SUPPRESSION:
            found[name] = "reversed"
        elif abs(slope.part) - abs(slope.zero_order) >= SUPPRESSION:
            found[name] = "strengthened"
    return found
