"""Why a product or power without its lower terms is no finding. Its argument is the name of the term."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.terms.named import term_named


@dataclass(frozen=True)
class View:
    lacking: list[str]  # the lower terms that are not in the model
    is_product: bool  # otherwise a power of one variable


def build(context: FitContext, name: str) -> View:
    term = term_named(context, name)
    variables = {part.variable for part in term.parts}
    return View(lacking=context.labels(context.formula.lacking(term)), is_product=len(variables) > 1)
