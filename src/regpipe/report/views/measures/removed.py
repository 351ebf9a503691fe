"""The rows that were excluded, and those that were incomplete."""

from dataclasses import dataclass
from typing import Any

from regpipe.data.cleaning.disclosure import WITHHELD
from regpipe.data.records import Exclusion
from regpipe.describing.missing import Difference
from regpipe.inference.records import Reason
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.report.views.descriptives import variables_style

_LONGEST_RULE = 200


@dataclass(frozen=True)
class View:
    exclusions: TidyTable | None
    withholds_values: bool  # whether a rule has […] in place of the values that it lists
    missing: TidyTable | None
    no_little_reason: str | None  # why there is no Little's test
    has_categories: bool
    omits_tests: bool  # of how the deleted cases differ, under weights or clusters


def build(context: FitContext) -> View | None:
    accounts = context.described.accounts
    missing = context.described.missing
    by_rule = [exclusion for exclusion in accounts.exclusions if exclusion.rule]
    if not (by_rule or accounts.incomplete):
        return None
    return View(
        exclusions=_exclusions(by_rule) if by_rule else None,
        withholds_values=any(WITHHELD in (exclusion.rule or "") for exclusion in by_rule),
        missing=_missing(context) if accounts.incomplete else None,
        no_little_reason=missing.little.reason,
        has_categories=bool(context.described.frequencies),
        omits_tests=any(found.test.reason == Reason.COMPLEX_DESIGN for found in missing.differences.values()),
    )


def _exclusions(exclusions: list[Exclusion]) -> TidyTable:
    columns = [Column("reason"), Column("rule"), Column("rows", numbers.count)]
    rows = []
    for exclusion in exclusions:
        rule = phrases.first_words(exclusion.rule or "", _LONGEST_RULE)
        rows.append(Row({"reason": exclusion.reason, "rule": rule, "rows": exclusion.count}))
    return TidyTable("exclusions", columns, rows)


def _missing(context: FitContext) -> TidyTable:
    missing = context.described.missing
    style = variables_style(context)
    columns = [
        Column("variable"),
        Column("missing", numbers.count),
        Column("only_gap", numbers.count),
        Column("kept", style, group=Word("mean")),
        Column("deleted", style, group=Word("mean")),
        Column("effect", numbers.fixed),
        Column("p", numbers.p_value),
    ]
    rows = []
    for name, gaps in missing.variables.items():
        values = {"variable": context.label(name), "missing": gaps.missing, "only_gap": gaps.sole_gap}
        if name in missing.differences:
            values |= _compared(missing.differences[name])
        rows.append(Row(values))
    return TidyTable("missing", columns, rows)


def _compared(difference: Difference) -> dict[str, Any]:
    is_cramers_v = difference.kept_mean is None
    return {
        "kept": difference.kept_mean,
        "deleted": difference.deleted_mean,
        "effect": numbers.bounded(difference.effect) if is_cramers_v else difference.effect,
        "p": difference.test.p,
    }
