"""The figure of one product's simple slopes. Its argument is the name of the term."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.results import probed
from regpipe.report.views.terms.named import term_named


@dataclass(frozen=True)
class View:
    key: str  # of the figure
    outcome: str
    variables: list[str]  # those of the product
    has_other_predictors: bool


def build(context: FitContext, name: str) -> View | None:
    term = term_named(context, name)
    key = probed.figure_of(context, term)
    if key is None:
        return None
    return View(
        key=key,
        outcome=context.outcome,
        variables=context.labels(part.variable for part in term.parts),
        has_other_predictors=len(context.formula.predictors) > len(term.parts),
    )
