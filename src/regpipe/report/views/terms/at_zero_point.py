"""The parts of products and powers, at the point where the tests of their lower terms hold."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    multiplied: list[str]  # the variables that are in some product or power


def build(context: FitContext) -> View:
    return View(context.labels(part.name for part in context.formula.multiplied))
