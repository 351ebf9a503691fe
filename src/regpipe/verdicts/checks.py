"""The form of a verdict."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum, auto

Observed = dict[str, list[str] | bool]  # for each possible finding: whether it holds, or the names of which it does


class Status(StrEnum):
    PASSED = auto()  # no sign of a problem, from a check that could have found one
    MINOR = auto()  # detectable or worth a remark, but too small to matter
    FAILED = auto()
    HANDLED = auto()  # the model's standard errors allow for it
    INCONCLUSIVE = auto()  # nothing found, but too few cases to tell
    NOT_JUDGED = auto()


@dataclass(frozen=True)
class Check:
    status: Status
    findings: dict[str, list[str]] = field(default_factory=dict)  # what was found, and in which variables or terms


def check(findings: Observed, serious: Collection[str], remarks: Collection[str] = ()) -> Check:
    """Failed if any serious finding holds, and minor if another does. Remarks set no verdict."""
    found = {name: [] if where is True else list(where) for name, where in findings.items() if where}
    if any(name in serious for name in found):
        return Check(Status.FAILED, found)
    if any(name not in remarks for name in found):
        return Check(Status.MINOR, found)
    return Check(Status.PASSED, found)
