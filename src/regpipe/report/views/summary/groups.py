"""Whether the slopes differ between the groups, and the terms that must be read group by group."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.checks import ShownTest, shown_test
from regpipe.verdicts.groups import ByGroup

_MOST_TERMS = 6


@dataclass(frozen=True)
class TermInGroups:
    label: str
    is_slope: bool  # of a quantity, and within no product or power
    differs: bool  # significantly between the groups; False where it is the only term, as the overall test says it
    groups: dict[str, list[str]]  # by result: positive, negative, significant, not_significant or untested


@dataclass(frozen=True)
class View:
    by: str  # the label of the variable that makes the groups
    slope_count: int
    difference: ShownTest  # of all the slopes at once
    terms: list[TermInGroups]
    further_terms: list[str]  # those that page one has no room for


def build(context: FitContext) -> View | None:
    groups = context.results.groups
    if groups is None:
        return None
    by_group = context.results.by_group
    return View(
        by=context.label(groups.differences.by),
        slope_count=context.fit.df1,
        difference=shown_test(context, groups.differences.overall),
        terms=[_term(context, found) for found in by_group[:_MOST_TERMS]],
        further_terms=context.labels(found.term for found in by_group[_MOST_TERMS:]),
    )


def _term(context: FitContext, found: ByGroup) -> TermInGroups:
    return TermInGroups(
        label=context.label(found.term),
        is_slope=found.is_slope,
        differs=found.differs and len(context.formula.terms) > 1,
        groups=found.groups,
    )
