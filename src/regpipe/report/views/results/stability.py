"""The table of how often each term was selected in resamples."""

from dataclasses import dataclass

from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.selection.stability import BUNDLES, Stability


@dataclass(frozen=True)
class View:
    inclusion: TidyTable
    seed: int
    is_clustered: bool
    bundles: int | None  # into how many the cases of a large sample were dealt
    lost: int  # the resamples that are left out


def repeated_searches(context: FitContext) -> dict[str, Stability]:
    """By method, without those that could not be repeated."""
    stabilities = context.results.others["stability"] or {}
    return {method: stability for method, stability in stabilities.items() if isinstance(stability, Stability)}


def build(context: FitContext) -> View | None:
    repeated = repeated_searches(context)
    if not repeated:
        return None
    columns = [Column("term")]
    columns += [Column(method, numbers.count, header=Word("method", (method,))) for method in repeated]
    rows = []
    for term in context.formula.terms:
        percentages = {method: 100 * stability.inclusion[term.name] for method, stability in repeated.items()}
        rows.append(Row({"term": context.label(term), **percentages}))
    first = next(iter(repeated.values()))  # all methods share their resamples
    return View(
        inclusion=TidyTable("stability", columns, rows),
        seed=context.options.seed,
        is_clustered=bool(context.described.recipe.cluster),
        bundles=BUNDLES if first.is_bundled else None,
        lost=first.lost,
    )
