"""What to do about an unreliable or wrongly keyed scale."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.reliability import WrongKey, wrong_keys
from regpipe.verdicts.sample import LOW_ALPHA


@dataclass(frozen=True)
class View:
    wrong_keys: list[WrongKey]
    unreliable: list[str]  # the scales whose alpha is under the cutoff
    cutoff: float


def build(context: FitContext) -> View:
    check = context.results.checks["reliability"]
    return View(
        wrong_keys=wrong_keys(context, check),
        unreliable=context.labels(check.findings.get("low_alpha", [])),
        cutoff=LOW_ALPHA,
    )
