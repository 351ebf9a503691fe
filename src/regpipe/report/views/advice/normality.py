"""What to do about residuals that are not normal."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    departure: str  # skewed, heavy_tails or small_sample
    bootstrap: str  # too_few_clusters, done, not_asked or unavailable


def build(context: FitContext) -> View:
    return View(departure=_departure(context), bootstrap=_bootstrap(context))


def _departure(context: FitContext) -> str:
    found = context.results.checks["normality"].findings
    if "skewed" in found:
        return "skewed"
    return "heavy_tails" if "heavy_tails" in found else "small_sample"


def _bootstrap(context: FitContext) -> str:
    if any(coefficient.rests_on_few_clusters for coefficient in context.fit.coefficients.values()):
        return "too_few_clusters"
    if context.results.bootstrap:
        return "done"
    return "unavailable" if context.results.spec.bootstrap else "not_asked"
