"""What all results share: tests, estimates, and results that are absent.

A number that cannot be computed is NaN, and its record carries the reason.
"""

from dataclasses import dataclass, field
from math import nan
from typing import Any

from regpipe.study.reasons import Reason


def inline() -> Any:
    """A field whose own fields stand beside its owner's in results.json."""
    return field(metadata={"json": "inline"})


def hidden() -> Any:
    """A field that results.json leaves out, such as the points of a plot."""
    return field(metadata={"json": "hidden"}, repr=False)


@dataclass(frozen=True)
class Unavailable:
    reason: Reason

    def __bool__(self) -> bool:
        return False


@dataclass(frozen=True)
class Test:
    __test__ = False  # not one of pytest's

    statistic: float = nan
    p: float = nan
    df1: int | None = None
    df2: float | None = None
    effect: float | None = None  # the share of variance behind the statistic
    reason: Reason | None = None
    correction: str | None = None  # for few clusters


class Correctable:
    """Of a record that says whether few clusters had it corrected or withheld."""

    reason: Reason | None
    correction: str | None

    @property
    def rests_on_few_clusters(self) -> bool:
        return bool(self.correction) or self.reason == Reason.RESTS_ON_FEW_CLUSTERS


@dataclass(frozen=True)
class Estimate(Correctable):
    b: float
    se: float
    t: float
    df: float
    p: float
    ci_low: float
    ci_high: float
    reason: Reason | None = None
    correction: str | None = None  # for few clusters
