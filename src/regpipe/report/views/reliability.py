"""What the Method section, the table of checks and the advice say alike about scales."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.describing.reliability import Reliability
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.verdicts.checks import Check
from regpipe.verdicts.sample import LOW_RELIABILITY, is_low, wrongly_keyed


@dataclass(frozen=True)
class WrongKey:
    scale: str
    item_names: list[str]  # those that run against the rest


def wrong_keys(context: FitContext, check: Check) -> list[WrongKey]:
    scales = context.described.scales
    names = check.findings.get("wrongly_keyed", [])
    return [WrongKey(context.label(name), wrongly_keyed(scales[name])) for name in names]


def alphas(scales: dict[str, Reliability]) -> dict[str, float]:
    return {name: scale.alpha for name, scale in scales.items() if numbers.known(scale.alpha)}


def omegas(scales: dict[str, Reliability]) -> dict[str, float]:
    return {name: scale.omega for name, scale in scales.items() if numbers.known(scale.omega)}


def extremes(coefficients: dict[str, float]) -> tuple[Markup | None, Markup | None]:
    """The lowest, if there are any, and the highest, if that reads otherwise."""
    if not coefficients:
        return None, None
    lowest = coefficient_text(min(coefficients.values()))
    highest = coefficient_text(max(coefficients.values()))
    return lowest, None if highest == lowest else highest


def coefficient_text(value: float) -> Markup:
    return numbers.bounded(value, coefficient_decimals(value))


def coefficient_decimals(value: float) -> int:
    """Two, or as many as keep a low value from rounding up to the cutoff."""
    return numbers.decimals_apart(value, LOW_RELIABILITY) if is_low(value) else 2
