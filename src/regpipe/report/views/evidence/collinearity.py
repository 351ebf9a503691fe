"""The evidence on collinearity."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    largest_vif: float
    additive_vif: float | None  # the largest without products and powers, where the model has some
    condition_index: float | None  # the largest, where one marks a near dependence


def build(context: FitContext) -> View:
    results = context.results
    largest_index = results.diagnosis.tests.collinearity.condition_indices[-1]
    return View(
        largest_vif=max(term.vif_per_df for term in context.fit.terms.values()),
        additive_vif=max(results.judged_vifs.values(), default=None) if context.formula.multiplied else None,
        condition_index=largest_index if "condition" in results.checks["collinearity"].findings else None,
    )
