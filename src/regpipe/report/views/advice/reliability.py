"""What to do about an unreliable or wrongly keyed scale."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.verdicts.sample import LOW_ALPHA, wrongly_keyed


@dataclass(frozen=True)
class WrongKey:
    scale: str
    item_names: list[str]  # those that run against the rest


@dataclass(frozen=True)
class View:
    wrong_keys: list[WrongKey]
    unreliable: list[str]  # the scales whose alpha is under the cutoff
    cutoff: float


def build(context: FitContext) -> View:
    found = context.results.checks["reliability"].findings
    scales = context.described.scales
    wrong_keys = [WrongKey(context.label(name), wrongly_keyed(scales[name])) for name in found.get("wrongly_keyed", [])]
    return View(wrong_keys, unreliable=context.labels(found.get("low_alpha", [])), cutoff=LOW_ALPHA)
