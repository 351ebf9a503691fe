"""What R² is a share of."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    outcome: str
    has_intercept: bool


def build(context: FitContext) -> View:
    return View(context.outcome, has_intercept=context.formula.intercept)
