"""From the rows of the data file to the analysed cases."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.data.records import Join
from regpipe.inference.significance import Decision
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext


@dataclass(frozen=True)
class Exclusion:
    reason: str  # as the study file gives it
    is_zero_weight: bool  # and not a rule of the study file
    rows: int


@dataclass(frozen=True)
class Joined:
    file: str
    row_count: int  # of that file
    on: list[str]
    matched: int  # rows of the data file
    loosely_matched: int  # among those, apart from letter case, spaces or leading zeros
    unmatched: int
    test_responses: int  # rows of the joined file that were left out as such
    repeats: int  # its rows that were passed over for another row with the same key
    kept: str | None  # first or last
    without_match: int  # its other rows that were not used


@dataclass(frozen=True)
class View:
    rows_read: int
    joins: list[Joined]
    rows_excluded: int
    exclusions: list[Exclusion]
    rows_incomplete: int
    share_incomplete: float  # of the rows that were not excluded
    rows_analysed: int
    frequency_weight: str | None  # the label of the column that counts each row's cases
    cases: int  # more than the analysed rows under frequency weights
    people: int | None  # where some have several rows
    little: Decision  # Little's test that values are missing completely at random
    little_test: Markup | None
    differing: list[str]  # the variables in which the deleted cases differ from the others


def build(context: FitContext) -> View:
    accounts = context.described.accounts
    missing = context.described.missing
    weight = context.described.recipe.weight
    counts_cases = context.results.spec.weight_kind == "frequency"
    differing = context.results.checks["missing_data"].findings.get("differing", [])
    return View(
        rows_read=accounts.read,
        joins=list(map(_joined, context.described.reading.joins)),
        rows_excluded=accounts.excluded,
        exclusions=[
            Exclusion(exclusion.reason, is_zero_weight=not exclusion.rule, rows=exclusion.count)
            for exclusion in accounts.exclusions
        ],
        rows_incomplete=accounts.incomplete,
        share_incomplete=missing.share_deleted,
        rows_analysed=accounts.analysed,
        frequency_weight=context.label(weight) if weight and counts_cases else None,
        cases=accounts.cases,
        people=accounts.people,
        little=context.decide(missing.little.p),
        little_test=phrases.test(missing.little) if numbers.known(missing.little.p) else None,
        differing=context.labels(differing),
    )


def _joined(join: Join) -> Joined:
    return Joined(
        file=join.name,
        row_count=join.reading.rows,
        on=list(join.on),
        matched=join.matched,
        loosely_matched=join.loosely_matched,
        unmatched=join.unmatched,
        test_responses=join.test_responses,
        repeats=join.repeats,
        kept=join.kept,
        without_match=join.unused - join.test_responses - join.repeats,
    )
