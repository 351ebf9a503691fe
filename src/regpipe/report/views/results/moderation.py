"""The products that the report probes."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    products: list[str]  # their names, which the parts about one product take


def build(context: FitContext) -> View | None:
    probed = context.results.probes.moderation_tests
    products = [term.name for term in context.formula.terms if term.name in probed]
    return View(products) if products else None
