"""A fit's coefficients as tidy rows, from which each table takes the columns that it shows."""

from typing import Any

from regpipe.models.fit import Fit
from regpipe.report import numbers
from regpipe.report.context import FitContext


def coefficient_rows(context: FitContext, fit: Fit) -> list[dict[str, Any]]:
    return [
        {
            "predictor": context.label(name),
            "b": coefficient.b,
            "se": numbers.ABSENT if fit.perfect else coefficient.se,
            "interval": (coefficient.ci_low, coefficient.ci_high),
            "beta": coefficient.beta,
            "t": coefficient.t,
            "df": coefficient.df if numbers.known(coefficient.p) else numbers.ABSENT,
            "p": coefficient.p,
        }
        for name, coefficient in fit.coefficients.items()
    ]
