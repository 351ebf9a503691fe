"""The checks that rest on the residuals."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    is_perfect: bool  # whether the model leaves no residuals


def build(context: FitContext) -> View:
    return View(is_perfect=context.fit.perfect)
