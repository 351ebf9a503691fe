"""The evidence on influential cases."""

from dataclasses import dataclass

from regpipe.inference.records import Unavailable
from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    reason: str | None = None  # why influence was not measured
    largest_cooks: float | None = None
    worst: str | None = None  # of the findings: fragile, borderline, outliers or leverage_1
    outliers: int = 0


def build(context: FitContext) -> View:
    influence = context.results.influence
    if isinstance(influence, Unavailable):
        return View(reason=influence.reason)
    return View(
        largest_cooks=influence.most_influential[0].cooks_d,
        worst=_worst(context),
        outliers=influence.counts["outliers"],
    )


def _worst(context: FitContext) -> str | None:
    found = context.results.checks["influence"].findings
    if context.results.standing.under("refit", "fragile"):
        return "fragile"
    if found.keys() & {"borderline", "groups_borderline", "overall_changes"}:
        return "borderline"
    if "outliers" in found:
        return "outliers"
    return "leverage_1" if "leverage_1" in found else None
