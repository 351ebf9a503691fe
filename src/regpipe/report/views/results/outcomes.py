"""The coefficients of a model that has several outcomes."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.tidy import TidyTable
from regpipe.report.views.side_by_side import side_by_side


@dataclass(frozen=True)
class View:
    n: int  # the analysed cases
    coefficients: TidyTable


def build(context: FitContext) -> View | None:
    if len(context.siblings) == 1:
        return None
    headed_fits = [(sibling.outcome, sibling.fit) for sibling in context.siblings]
    return View(n=context.fit.n, coefficients=side_by_side(context, "outcomes", headed_fits))
