"""The tables that open a brief report, or one of several fitted models."""

from collections import defaultdict
from dataclasses import dataclass

from regpipe.report import numbers
from regpipe.report.assemble import StudyContext
from regpipe.report.parts import Overview
from regpipe.report.tidy import Column, Row, Span, TidyTable, Word


@dataclass(frozen=True)
class View:
    has_several_fits: bool
    is_brief: bool
    fits: TidyTable
    comparable: TidyTable | None  # the models that share an outcome and a sample


def build(context: StudyContext) -> View | None:
    overviews = context.overviews
    if context.full and len(overviews) == 1:
        return None
    return View(
        has_several_fits=len(overviews) > 1,
        is_brief=not context.full,
        fits=_fits(overviews),
        comparable=_comparable(overviews),
    )


def _fits(overviews: list[Overview]) -> TidyTable:
    columns = [
        Column("model"),
        Column("outcome"),
        Column("n", numbers.count),
        Column("r2", numbers.share),
        Column("f", numbers.statistic),
        Column("df", numbers.count),
        Column("p", numbers.p_value),
        Column("failed"),
    ]
    rows = []
    for overview in overviews:
        values = {
            "model": overview.model,
            "outcome": overview.outcome,
            "n": overview.n,
            "r2": overview.r2,
            "f": overview.f,
            "df": f"{overview.df1}, " + numbers.degrees(overview.df2),
            "p": overview.p,
            "failed": Word("needing_attention", (overview.failed,)),
        }
        rows.append(Row(values))
    return TidyTable("overview", columns, rows)


def _comparable(overviews: list[Overview]) -> TidyTable | None:
    groups = defaultdict(list)
    for overview in overviews:
        groups[overview.comparable].append(overview)
    columns = [
        Column("model"),
        Column("predictors", numbers.count),
        Column("adjusted_r2", numbers.share),
        Column("predicted_r2", numbers.share),
        Column("aic", numbers.fixed),
    ]
    rows: list[Row | Span] = []
    for group in groups.values():
        if len(group) > 1:
            rows.append(Span(Word("sample_heading", (group[0].outcome, group[0].n))))
            rows += [_criteria(overview) for overview in group]
    return TidyTable("comparable", columns, rows) if rows else None


def _criteria(overview: Overview) -> Row:
    values = {
        "model": overview.model,
        "predictors": overview.df1,
        "adjusted_r2": overview.adj_r2,
        "predicted_r2": overview.predicted_r2,
        "aic": overview.aic,
    }
    return Row(values, indented=True)
