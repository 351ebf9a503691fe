"""What to do about cases that are not independent."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.diagnostics.independence import Clusters, clusters_of


@dataclass(frozen=True)
class View:
    is_serial: bool  # whether neighbouring residuals are related
    repeats_people: bool  # whether some have several rows, and there are no clusters
    clusters: Clusters | None


def build(context: FitContext) -> View:
    found = context.results.checks["independence"].findings
    return View(is_serial="serial" in found, repeats_people="repeated" in found, clusters=clusters_of(context))
