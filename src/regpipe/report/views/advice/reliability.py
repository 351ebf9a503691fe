"""What to do about an unreliable or wrongly keyed scale."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.reliability import WrongKey, wrong_keys
from regpipe.verdicts.sample import LOW_RELIABILITY, spearman_browns


@dataclass(frozen=True)
class View:
    wrong_keys: list[WrongKey]
    unreliable: list[str]  # the scales whose alpha is under the cutoff, as is any Spearman-Brown coefficient
    cutoff: float
    low_spearman_brown: list[str]  # those of them that have two items
    low_alpha: list[str]  # the rest of them


def build(context: FitContext) -> View:
    check = context.results.checks["reliability"]
    unreliable = check.findings.get("low_alpha", [])
    pairs = spearman_browns(context.results.scales)
    return View(
        wrong_keys=wrong_keys(context, check),
        unreliable=context.labels(unreliable),
        cutoff=LOW_RELIABILITY,
        low_spearman_brown=context.labels(name for name in unreliable if name in pairs),
        low_alpha=context.labels(name for name in unreliable if name not in pairs),
    )
