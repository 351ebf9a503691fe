"""How to write a remedy in the study file."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.checks import remedy_of_kind


@dataclass(frozen=True)
class View:
    term: str  # as the study file takes it
    key: str  # where it goes: predictors, outcomes or outcome


def build(context: FitContext, kind: str) -> View:
    term = remedy_of_kind(context, kind).term
    if kind == "square":
        return View(term, key="predictors")
    return View(term, key="outcomes" if context.results.spec.outcomes else "outcome")
