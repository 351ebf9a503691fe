"""The remedy that did most for a failed check."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    kind: str  # square (of a predictor), or log or sqrt (of the outcome)
    cures: bool  # otherwise it leaves a departure under the cutoff
    failing: list[str]  # the checks that then need attention


def build(context: FitContext, check: str) -> View | None:
    remedy = context.results.diagnosis.best_remedy(check)
    if remedy is None:
        return None
    return View(remedy.kind, cures=check in remedy.cures, failing=remedy.still_failing)
