"""The evidence on the sample's size."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.checks import reduced_size


@dataclass(frozen=True)
class View:
    n: int
    clusters: int | None
    worth: float | None  # in independent cases, where that is not n
    per_predictor: float
    needed: int | None  # by the stricter rule of thumb, where the sample falls short
    has_small_level: bool


def build(context: FitContext) -> View:
    size = context.results.sample_size
    found = context.results.checks["sample_size"].findings
    falls_short = "small_for_r2" in found or "small_for_slopes" in found
    return View(
        n=context.fit.n,
        clusters=context.described.accounts.clusters,
        worth=reduced_size(context),
        per_predictor=size.per_predictor,
        needed=max(size.needed_for_r2, size.needed_for_slopes) if falls_short else None,
        has_small_level="small_levels" in found,
    )
