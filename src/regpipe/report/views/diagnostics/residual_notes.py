"""The sentences that the checks of the residuals share."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    is_weighted: bool  # whether the plots show weighted residuals


def build(context: FitContext) -> View:
    return View(is_weighted=context.results.spec.weight_kind == "precision")
