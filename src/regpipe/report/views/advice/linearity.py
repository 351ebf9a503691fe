"""What to do about residuals that bend."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    curved: list[str]  # the predictors along which they bend enough to matter
    has_remedy: bool  # whether a trial helped


def build(context: FitContext) -> View:
    return View(
        curved=context.labels(context.results.checks["linearity"].findings.get("curved", [])),
        has_remedy=context.results.diagnosis.best_remedy("linearity") is not None,
    )
