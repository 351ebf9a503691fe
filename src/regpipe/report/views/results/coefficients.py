"""The table of the model's coefficients."""

from dataclasses import dataclass

from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable
from regpipe.report.views.coefficients import coefficient_rows, estimate_columns


@dataclass(frozen=True)
class View:
    outcome: str
    r2: float
    coefficients: TidyTable
    reasons: list[str]  # why some coefficients have no test


def build(context: FitContext) -> View:
    coefficients = context.fit.coefficients.values()
    columns = [
        Column("predictor"),
        *estimate_columns(context, context.coefficient_style),
        Column("beta", numbers.fixed),
        Column("t", numbers.statistic),
    ]
    if any(coefficient.correction for coefficient in coefficients):
        columns.append(Column("df", numbers.degrees))
    columns.append(Column("p", numbers.p_value))
    rows = [Row(values) for values in coefficient_rows(context, context.fit)]
    return View(
        outcome=context.outcome,
        r2=context.fit.r2,
        coefficients=TidyTable("coefficients", columns, rows),
        reasons=list(dict.fromkeys(coefficient.reason for coefficient in coefficients if coefficient.reason)),
    )
