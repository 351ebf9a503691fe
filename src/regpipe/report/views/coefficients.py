"""Coefficients and other estimates as tidy rows, from which each table takes the columns that it shows."""

from typing import Any

from regpipe.inference.records import Estimate
from regpipe.models.fit import Fit
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column


def estimate_columns(context: FitContext, style: numbers.Style) -> list[Column]:
    """Those that are in the units of the estimates."""
    return [Column("b", style), Column("se", style), Column("interval", style, header=context.interval_header)]


def estimate_values(estimate: Estimate) -> dict[str, Any]:
    return {
        "b": estimate.b,
        "se": estimate.se,
        "interval": (estimate.ci_low, estimate.ci_high),
        "t": estimate.t,
        "df": estimate.df if numbers.known(estimate.p) else numbers.ABSENT,
        "p": estimate.p,
    }


def coefficient_rows(context: FitContext, fit: Fit) -> list[dict[str, Any]]:
    rows = []
    for name, coefficient in fit.coefficients.items():
        values = estimate_values(coefficient) | {"predictor": context.label(name), "beta": coefficient.beta}
        if fit.perfect:
            values["se"] = numbers.ABSENT
        rows.append(values)
    return rows
