"""What to do about unequal variance."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    is_detected: bool  # by some test; otherwise only the HC3 errors show it


def build(context: FitContext) -> View:
    found = context.results.checks["equal_variance"].findings
    return View(is_detected="breusch_pagan" in found or "levene" in found)
