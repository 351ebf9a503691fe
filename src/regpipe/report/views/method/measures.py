"""The levels of the categorical variables."""

from dataclasses import dataclass

from regpipe.data.records import Measure
from regpipe.report.context import FitContext
from regpipe.report.views.method.computed import has_computed_variables
from regpipe.verdicts.sample import small_levels


@dataclass(frozen=True)
class Categorical:
    label: str
    coding: str | None  # indicator or effects; none in a brief report, and for the variable of `by`
    level_count: int
    reference: str | None
    empty_levels: list[str]  # those with no analysed case
    lost_reference: str | None  # the stated reference, if it is one of those
    small_levels: list[str]  # those with fewer than five cases


@dataclass(frozen=True)
class View:
    categorical: list[Categorical]


def build(context: FitContext) -> View | None:
    measures = context.described.measures
    small = small_levels(context.described.frequencies)
    has_measures = bool(context.described.scales or context.results.coding.factors or small)
    has_empty_levels = any(measure.empty_levels for measure in measures.values())
    if not (has_empty_levels or has_computed_variables(context) or (context.options.full and has_measures)):
        return None
    return View(
        categorical=[
            _categorical(context, name, measure, small.get(name, []))
            for name, measure in measures.items()
            if measure.levels
        ]
    )


def _categorical(context: FitContext, name: str, measure: Measure, small: list[str]) -> Categorical:
    is_coded = name != context.described.recipe.by
    return Categorical(
        label=context.label(name),
        coding=measure.coding if is_coded and context.options.full else None,
        level_count=len(measure.levels),
        reference=measure.reference,
        empty_levels=list(measure.empty_levels),
        lost_reference=measure.lost_reference if is_coded else None,
        small_levels=small,
    )
