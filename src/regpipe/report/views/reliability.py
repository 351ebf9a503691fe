"""What the Method section, the table of checks and the advice say alike about scales."""

from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup

from regpipe.describing.reliability import Reliability
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.verdicts.checks import Check
from regpipe.verdicts.sample import LOW_ALPHA, wrongly_keyed


@dataclass(frozen=True)
class WrongKey:
    scale: str
    item_names: list[str]  # those that run against the rest


def wrong_keys(context: FitContext, check: Check) -> list[WrongKey]:
    scales = context.described.scales
    names = check.findings.get("wrongly_keyed", [])
    return [WrongKey(context.label(name), wrongly_keyed(scales[name])) for name in names]


def alpha_range(scales: Iterable[Reliability]) -> tuple[Markup | None, Markup | None]:
    """The lowest Cronbach's alpha, if any scale has one, and the highest, if several do."""
    alphas = [scale.alpha for scale in scales if numbers.known(scale.alpha)]
    lowest = _alpha_text(min(alphas)) if alphas else None
    highest = _alpha_text(max(alphas)) if len(alphas) > 1 else None
    return lowest, highest


def _alpha_text(alpha: float) -> Markup:
    """With a third decimal where two would round a low value up to the cutoff."""
    rounds_up_to_cutoff = alpha < LOW_ALPHA and numbers.bounded(alpha) == numbers.bounded(LOW_ALPHA)
    return numbers.bounded(alpha, 3 if rounds_up_to_cutoff else 2)
