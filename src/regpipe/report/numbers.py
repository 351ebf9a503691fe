"""Numbers in APA style: rounded half away from zero, once, with a true minus and no negative zero."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from math import ceil, isfinite, log10
from typing import Any

from markupsafe import Markup

ABSENT = Markup("—")
_MOST_DECIMALS = 6
_HUGE = 1e10
_ROUNDING = Context(prec=60, rounding=ROUND_HALF_UP)


def known(value: Any) -> bool:
    return isinstance(value, int | float) and isfinite(value)


def _decimal(value: float) -> Decimal:
    # Fifteen digits make 2.675, which a computer holds as 2.67499999999999982, round up as a reader expects.
    return Decimal(f"{value:.15g}")


def decimals_apart(value: float, cutoff: float, fewest: int = 2) -> int:
    """As many as keep a value from being printed as the cutoff."""
    telling = (
        decimals for decimals in range(fewest, _MOST_DECIMALS) if fixed(value, decimals) != fixed(cutoff, decimals)
    )
    return next(telling, _MOST_DECIMALS)


def fixed(value: float | None, decimals: int = 2, *, commas: bool = True) -> Markup:
    if value is None or not known(value):
        return ABSENT
    if abs(value) >= _HUGE:
        return scientific(value)
    rounded = _ROUNDING.quantize(_decimal(value), Decimal(10) ** -decimals)
    sign = "−" if rounded < 0 else ""
    return Markup(sign + format(abs(rounded), ",f" if commas else "f"))


def scientific(value: float | None) -> Markup:
    if value is None or not known(value) or not value:
        return fixed(value, 0)
    rounded = Context(prec=3, rounding=ROUND_HALF_UP).plus(_decimal(value))
    exponent = rounded.adjusted()
    return Markup(f"{rounded.scaleb(-exponent):.2f} × 10<sup>{exponent}</sup>".replace("-", "−"))


def bounded(value: float | None, decimals: int = 2) -> Markup:
    """For what cannot pass 1, and so has no leading zero."""
    text = fixed(value, decimals)
    return Markup(text.replace("0.", ".", 1)) if text.lstrip("−").startswith("0.") else text


def share(value: float | None) -> Markup:
    """R² and its kin, to three places."""
    return bounded(value, 3)


def p_value(p: float | None) -> Markup:
    if p is None or not known(p):
        return ABSENT
    if p < 0.001:
        return Markup("&lt; .001")
    if p > 0.999:
        return Markup("&gt; .999")
    return bounded(p, 3)


def statistic(value: float | None) -> Markup:
    return fixed(value, commas=False)


def count(value: float | None) -> Markup:
    return fixed(value, 0)


def degrees(value: float | None) -> Markup:
    """Degrees of freedom, which a correction makes fractional."""
    return fixed(value, 2 if value and value % 1 else 0, commas=False)


def percent(value: float | None, decimals: int = 1) -> Markup:
    return fixed(value * 100, decimals) + "%" if value is not None and known(value) else ABSENT


def beside(value: float, *cutoffs: float) -> Markup:
    """A percentage with the decimals that show on which side of its cutoffs it lies."""
    for decimals in range(1, _MOST_DECIMALS):
        shown = percent(value, decimals)
        if all(shown != percent(cutoff, decimals) or value == cutoff for cutoff in (0, *cutoffs)):
            break
    return shown


def exact(value: float) -> Markup:
    """For a number that the user stated, such as a range or a level of confidence."""
    if value and not 1e-6 <= abs(value) < _HUGE:
        return scientific(value)
    return Markup(format(Decimal(f"{value + 0.0:.10g}"), ",f").replace("-", "−"))


def stated(value: float, *, commas: bool = True) -> str:
    """A code, a cut or a constant in full, as plain text. Four digits take no comma, as they may be a year."""
    has_commas = commas and abs(value) >= 10_000
    return format(_decimal(value + 0.0), ",f" if has_commas else "f").replace("-", "−")


@dataclass(frozen=True)
class Style:
    """A number of decimals that some numbers share, or None where they differ too much in size for that."""

    decimals: int | None

    def __call__(self, value: float | None) -> Markup:
        if self.decimals is not None:
            return fixed(value, self.decimals)
        return fixed(value, 3) if value is not None and 0.1 <= abs(value) < 1e6 else scientific(value)


def _decimals_for(value: float) -> int:
    """Enough to show a first digit of 3 or more, or else two digits."""
    return max(2, ceil(-log10(abs(value) / 3) - 1e-9))


def style_for(values: Iterable[float | None]) -> Style:
    """Two decimals, or more where the smallest value needs them."""
    sizes = [abs(value) for value in values if value and known(value)]
    decimals = _decimals_for(min(sizes, default=1))
    if decimals > _MOST_DECIMALS or max(sizes, default=0) >= _HUGE:
        return Style(None)
    return Style(0 if sizes and min(sizes) >= 10_000 else decimals)


def style_for_estimates(estimates: Iterable[Any]) -> Style:
    """Set by the standard errors, and widened by up to two places before an estimate would print as zero."""
    pairs = [(estimate.b, estimate.se) for estimate in estimates]
    decimals = style_for(se if se > 0 else b for b, se in pairs).decimals
    if decimals is None or any(abs(b) >= _HUGE for b, _ in pairs):
        return Style(None)
    needed = [ceil(-log10(abs(b) * 2)) for b, _ in pairs if b]
    within_reach = [places for places in needed if places <= decimals + 2]
    return Style(max([decimals, *within_reach]))


def amount(value: float | None) -> Markup:
    """A single number in the data's own units."""
    return style_for([value])(value)
