"""The form of a verdict."""

from dataclasses import dataclass, field
from enum import StrEnum, auto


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


def check(findings: dict[str, list[str] | bool], serious: set[str], remarks: frozenset[str] = frozenset()) -> Check:
    """Failed if any serious finding holds, and minor if another does. Remarks set no verdict."""
    found = {name: [] if where is True else list(where) for name, where in findings.items() if where}
    status = Status.FAILED if serious & found.keys() else Status.MINOR if found.keys() - remarks else Status.PASSED
    return Check(status, found)
