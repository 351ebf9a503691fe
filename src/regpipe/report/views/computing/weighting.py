"""How weights bear on the statistics behind a z score."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    counts_cases: bool  # under frequency weights; no other kind applies


def build(context: FitContext) -> View | None:
    kind = context.results.spec.weight_kind
    return View(counts_cases=kind == "frequency") if kind else None
