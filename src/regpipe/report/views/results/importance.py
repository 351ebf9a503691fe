"""How much of the variance each term accounts for."""

from dataclasses import dataclass
from typing import Any

from regpipe.inference.records import Unavailable
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word

_MOST_SUPPRESSED = 4


@dataclass(frozen=True)
class Share:
    label: str
    lmg: float


@dataclass(frozen=True)
class Suppressed:
    label: str
    changes_sign: bool  # otherwise it grows stronger
    zero_order: float  # its correlation with the outcome
    part: float  # the same, with the other predictors held constant


@dataclass(frozen=True)
class View:
    outcome: str
    r2: float
    no_shares_reason: str | None  # why R² is not shared out among the terms
    largest: Share | None  # only of a significant model
    suppressed: list[Suppressed]  # at most four
    terms: TidyTable
    error_df: float | None  # none under clustered errors, where it may differ between terms


def build(context: FitContext) -> View | None:
    if not context.options.full or len(context.formula.terms) == 1:
        return None
    importance = context.results.probes.importance
    if isinstance(importance, Unavailable):
        reason, shares = importance.reason, {}
    else:
        reason, shares = None, {name: share.lmg for name, share in importance.items()}
    suppressed = list(context.results.suppressed.items())[:_MOST_SUPPRESSED]
    return View(
        outcome=context.outcome,
        r2=context.fit.r2,
        no_shares_reason=reason,
        largest=_largest(context, shares),
        suppressed=[_suppressed(context, name, kind) for name, kind in suppressed],
        terms=_table(context, shares),
        error_df=None if context.results.spec.errors == "cluster" else context.fit.df2,
    )


def _largest(context: FitContext, shares: dict[str, float]) -> Share | None:
    if not shares or not context.is_significant(context.fit.p):
        return None
    name = max(shares, key=lambda name: shares[name])
    return Share(context.label(name), shares[name])


def _suppressed(context: FitContext, name: str, kind: str) -> Suppressed:
    slope = context.fit.coefficients[name]
    assert slope.zero_order is not None and slope.part is not None  # only the intercept lacks them
    return Suppressed(
        context.label(name), changes_sign=kind == "reversed", zero_order=slope.zero_order, part=slope.part
    )


def _table(context: FitContext, shares: dict[str, float]) -> TidyTable:
    columns = [
        Column("term"),
        Column("zero_order", numbers.bounded, group=Word("correlation")),
        Column("partial", numbers.bounded, group=Word("correlation")),
        Column("part", numbers.bounded, group=Word("correlation")),
        Column("df", numbers.count),
        Column("f", numbers.statistic),
        Column("p", numbers.p_value),
        Column("pre", numbers.share),
        Column("delta_r2", numbers.share),
    ]
    if shares:
        columns.append(Column("lmg", numbers.share))
    coefficient_of = {column.term: column.name for column in context.results.coding.columns}
    rows = []
    for term in context.formula.terms:
        test = context.fit.terms[term.name]
        values: dict[str, Any] = {
            "term": context.label(term),
            "df": test.df,
            "f": test.f,
            "p": test.p,
            "pre": test.pre,
            "delta_r2": test.sr2,
            "lmg": shares.get(term.name),
        }
        if test.df == 1:
            values |= _correlations(context, coefficient_of[term])
        rows.append(Row(values))
    return TidyTable("terms", columns, rows)


def _correlations(context: FitContext, coefficient: str) -> dict[str, Any]:
    """Their signs are those of one coefficient, so its label, which names its level, takes the place of the term's."""
    slope = context.fit.coefficients[coefficient]
    return {
        "term": context.label(coefficient),
        "zero_order": slope.zero_order,
        "partial": slope.partial,
        "part": slope.part,
    }
