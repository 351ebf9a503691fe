"""The terms whose pooled test would misstate what was found in the groups."""

from collections import defaultdict
from dataclasses import dataclass

from regpipe.inference.records import Test
from regpipe.inference.significance import Decision, decide, is_significant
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
    decision = decide(fit.terms[term.name].p, alpha)
    if decision != Decision.SIGNIFICANT or not is_slope:
        return decision.value
    return "positive" if fit.coefficients[term.name].b > 0 else "negative"


def _has_the_groups_sign(pooled: Fit, within: dict[str, Fit], term: Term, alpha: float) -> bool:
    """Groups that differ in their means can give the pooled slope a sign that none of them has."""
    names = pooled.coefficients_of(term.name)
    if len(names) != 1:
        return True
    slopes = [fit.coefficients[names[0]] for fit in within.values() if names[0] in fit.coefficients]
    opposed = [slope for slope in slopes if slope.b * pooled.coefficients[names[0]].b < 0]
    return len(opposed) < len(slopes) and not any(is_significant(slope.p, alpha) for slope in opposed)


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
        if is_significant(pooled.terms[term.name].p, alpha):
            misleads = not _has_the_groups_sign(pooled, within, term, alpha)
        else:
            misleads = groups.keys() <= _SIGNIFICANT
        differs = is_significant(difference.p, alpha)
        outcomes_differ = len(groups) > 1 and is_significant(differences.overall.p, alpha)
        if differs or misleads or outcomes_differ:
            found.append(ByGroup(term, difference, differs=differs, is_slope=is_slope, groups=dict(groups)))
    return found
