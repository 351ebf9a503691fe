"""What to do about predictors that overlap."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    overlapping: list[str]  # the terms with a serious VIF, and the coefficients of a near dependence


def build(context: FitContext) -> View:
    found = context.results.checks["collinearity"].findings
    names = found.get("serious_vif", []) + found.get("condition", [])
    return View(context.labels(dict.fromkeys(names)))
