"""The terms that have no test, by the reason why."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class Untested:
    labels: list[str]
    reason: str | None


@dataclass(frozen=True)
class View:
    groups: list[Untested]


def build(context: FitContext, names: list[str]) -> View:
    by_reason: dict[str | None, list[str]] = {}
    for name in names:
        by_reason.setdefault(context.fit.terms[name].reasons.get("p"), []).append(context.label(name))
    return View([Untested(labels, reason) for reason, labels in by_reason.items()])
