"""The figure of a model with two quantitative predictors."""

from dataclasses import dataclass

from regpipe.numerics.clouds import MOST_POINTS
from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    outcome: str
    predictors: list[str]
    is_flat: bool  # false with a product, a power or a transformed predictor
    dots_are_cases: bool  # false in a large sample


def build(context: FitContext) -> View | None:
    if "plane" not in context.charts:
        return None
    return View(
        outcome=context.outcome,
        predictors=context.labels(context.formula.predictors),
        is_flat=len(context.formula.terms) == 2 and not context.results.probes.curves,
        dots_are_cases=context.fit.n <= MOST_POINTS,
    )
