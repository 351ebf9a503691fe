"""What to do about influential cases."""

from dataclasses import dataclass

from regpipe.inference.records import Unavailable
from regpipe.report.context import FitContext
from regpipe.report.views.claims import Subject, subjects_of


@dataclass(frozen=True)
class View:
    fragile: list[Subject]  # the conclusions that depend on a few cases
    is_about_groups: bool  # whether one of them is, so that each group has its cases
    cases: list[str]  # the most influential
    most_influential: str


def build(context: FitContext) -> View | None:
    results = context.results
    if isinstance(results.influence, Unavailable):
        return None
    cases = [case.case for case in results.influence.most_influential]
    return View(
        fragile=subjects_of(context, results.standing.under("refit", "fragile")),
        is_about_groups="groups_fragile" in results.checks["influence"].findings,
        cases=list(dict.fromkeys(cases)),
        most_influential=cases[0],
    )
