"""The fitted equation, where it is short enough to read."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.models.coding import Column
from regpipe.report.context import FitContext

_MOST_COEFFICIENTS = 16


@dataclass(frozen=True)
class Summand:
    b: Markup  # after the first, with the + or − that joins it on
    label: str | None  # none for the intercept
    is_centered: bool


@dataclass(frozen=True)
class View:
    outcome: str
    summands: list[Summand]
    has_centered: bool


def shows_equation(context: FitContext) -> bool:
    return context.options.full and len(context.fit.coefficients) <= _MOST_COEFFICIENTS


def build(context: FitContext) -> View | None:
    if not shows_equation(context):
        return None
    coding = context.results.coding
    return View(
        outcome=context.outcome,
        summands=[_summand(context, column, is_first=position == 0) for position, column in enumerate(coding.columns)],
        has_centered=bool(coding.centers),
    )


def _summand(context: FitContext, column: Column, *, is_first: bool) -> Summand:
    b = context.fit.coefficients[column.name].b
    shown = context.coefficient_style(b)
    if not is_first:
        # By the sign as printed, so that what rounds to zero is not subtracted.
        operator = "−" if shown.startswith("−") else "+"
        shown = Markup("{} {}").format(operator, context.coefficient_style(abs(b)))
    if column.term is None:
        return Summand(shown, label=None, is_centered=False)
    is_centered = any(part in context.results.coding.centers for part in column.term.parts)
    return Summand(shown, context.label(column.name), is_centered)
