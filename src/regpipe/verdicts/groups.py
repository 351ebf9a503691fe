"""The terms whose pooled test would misstate what was found in the groups."""

from collections import defaultdict
from dataclasses import dataclass
from math import isnan

from regpipe.inference.records import Test
from regpipe.models.fit import Fit
from regpipe.models.groups import GroupDifferences
from regpipe.study.terms import Formula, Term

_SIGNIFICANT = {"positive", "negative", "significant"}


@dataclass(frozen=True)
class ByGroup:
    term: Term
    difference: Test
    differs: bool
    is_slope: bool  # of a quantity, and within no product or power
    groups: dict[str, list[str]]  # by outcome: positive, negative, significant, not_significant or untested


def _outcome(fit: Fit, term: Term, is_slope: bool, alpha: float) -> str:
    if isnan(p := fit.terms[term.name].p):
        return "untested"
    if p >= alpha:
        return "not_significant"
    if not is_slope:
        return "significant"
    return "positive" if fit.coefficients[term.name].b > 0 else "negative"


def _has_the_groups_sign(pooled: Fit, within: dict[str, Fit], term: Term, alpha: float) -> bool:
    """Groups that differ in their means can give the pooled slope a sign that none of them has."""
    names = pooled.coefficients_of(term.name)
    if len(names) != 1:
        return True
    slopes = [fit.coefficients[names[0]] for fit in within.values() if names[0] in fit.coefficients]
    opposed = [slope for slope in slopes if slope.b * pooled.coefficients[names[0]].b < 0]
    return len(opposed) < len(slopes) and not any(slope.p < alpha for slope in opposed)


def terms_by_group(
    formula: Formula, pooled: Fit, within: dict[str, Fit], differences: GroupDifferences, alpha: float
) -> list[ByGroup]:
    found = []
    for term in formula.terms:
        is_slope = len(term.parts) == 1 and term.name in pooled.coefficients and not formula.is_conditional(term)
        groups = defaultdict(list)
        for level, fit in within.items():
            groups[_outcome(fit, term, is_slope, alpha)].append(level)
        difference = differences.terms[term.name]
        if pooled.terms[term.name].p < alpha:
            misleads = not _has_the_groups_sign(pooled, within, term, alpha)
        else:
            misleads = groups.keys() <= _SIGNIFICANT
        if difference.p < alpha or misleads or (differences.overall.p < alpha and len(groups) > 1):
            found.append(ByGroup(term, difference, difference.p < alpha, is_slope, dict(groups)))
    return found
