"""The one place where a p value is held against alpha."""

from enum import StrEnum, auto
from math import isnan


class Decision(StrEnum):
    SIGNIFICANT = auto()
    NOT_SIGNIFICANT = auto()
    UNTESTED = auto()


def is_significant(p: float, alpha: float) -> bool:
    """False for a test that could not be made, whose p is NaN."""
    return bool(p < alpha)


def decide(p: float, alpha: float) -> Decision:
    if isnan(p):
        return Decision.UNTESTED
    return Decision.SIGNIFICANT if is_significant(p, alpha) else Decision.NOT_SIGNIFICANT
