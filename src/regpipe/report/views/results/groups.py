"""The model within each group, and the tests that its slopes differ between them."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.records import Reason, Test
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable
from regpipe.report.views.checks import ShownTest, shown_test
from regpipe.report.views.side_by_side import side_by_side
from regpipe.stages.results import Results

_MOST_DIFFERING = 6


@dataclass(frozen=True)
class Differing:
    label: str
    test: Markup


@dataclass(frozen=True)
class Reference:
    label: str  # of a categorical predictor
    level: str


@dataclass(frozen=True)
class Group:
    level: str
    further_failed_checks: list[str]  # keys of words.checks, without those that the whole sample fails too
    other_references: list[Reference]  # the reference levels that are not those of the whole sample


@dataclass(frozen=True)
class View:
    outcome: str
    by: str  # the variable whose levels are the groups
    difference: ShownTest  # of all the slopes at once
    differing: list[Differing]  # at most six terms whose slopes differ; none in a model of one term
    groups: list[Group]
    coefficients: TidyTable
    tests: TidyTable
    some_term_lacks_a_level: bool  # in some group, so that it has no test


def build(context: FitContext) -> View | None:
    groups = context.results.groups
    if groups is None:
        return None
    differences = groups.differences
    headed_fits = [(level, within.enter) for level, within in groups.results.items()]
    return View(
        outcome=context.outcome,
        by=context.label(differences.by),
        difference=shown_test(context, differences.overall),
        differing=_differing(context, differences.terms),
        groups=[_group(context, level, within) for level, within in groups.results.items()],
        coefficients=side_by_side(context, "groups", headed_fits),
        tests=_table(context, differences.terms),
        some_term_lacks_a_level=any(test.reason == Reason.LOSES_A_LEVEL for test in differences.terms.values()),
    )


def _differing(context: FitContext, tests: dict[str, Test]) -> list[Differing]:
    if len(context.formula.terms) == 1:  # its test is the joint test
        return []
    names = [name for name, test in tests.items() if context.is_significant(test.p)]
    return [Differing(context.label(name), phrases.test(tests[name])) for name in names[:_MOST_DIFFERING]]


def _group(context: FitContext, level: str, within: Results) -> Group:
    failed_pooled = context.results.failed_checks
    pooled_factors = context.results.coding.factors
    return Group(
        level=level,
        further_failed_checks=[check for check in within.failed_checks if check not in failed_pooled],
        other_references=[
            Reference(context.label(name), factor.reference)
            for name, factor in within.coding.factors.items()
            if factor.reference != pooled_factors[name].reference
        ],
    )


def _table(context: FitContext, tests: dict[str, Test]) -> TidyTable:
    columns = [
        Column("term"),
        Column("f", numbers.statistic),
        Column("df", numbers.count),
        Column("error_df", numbers.degrees),
        Column("p", numbers.p_value),
    ]
    rows = [
        Row({"term": context.label(name), "f": test.statistic, "df": test.df1, "error_df": test.df2, "p": test.p})
        for name, test in tests.items()
    ]
    return TidyTable("group-tests", columns, rows)
