"""How the scales were scored, and how reliable they are."""

from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from regpipe.data.records import ScaleKey
from regpipe.describing.reliability import Reliability
from regpipe.inference.records import Reason
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.report.views.reliability import (
    WrongKey,
    alphas,
    coefficient_decimals,
    coefficient_text,
    extremes,
    omegas,
    wrong_keys,
)
from regpipe.verdicts.sample import RELIABILITY_DECIMALS, is_low, reliability_check, spearman_browns

_MOST_ITEMS = 40


@dataclass(frozen=True)
class Item:
    name: str
    is_reversed: bool


@dataclass(frozen=True)
class Key:
    items: list[Item]
    more_items: int  # those that are too many to list
    ranges: list[tuple[float, float]]  # the lowest and highest possible answers
    score: str  # sum or mean
    multiplier: float | None
    least_answered: int | None  # where a score does not need every item


@dataclass(frozen=True)
class Coefficient:
    lowest: Markup  # or the only one
    highest: Markup | None  # where the scales differ in it
    scales: list[str]  # those that have it, from the lowest; empty where that goes without saying
    low: list[str]  # the scales in which it is below .70


@dataclass(frozen=True)
class Absence:
    scales: list[str]
    reason: Reason


@dataclass(frozen=True)
class View:
    scales: list[str]
    lowest_alpha: Markup | None  # or the only one
    highest_alpha: Markup | None  # where the scales differ in it
    unreliable: list[str]  # the scales with an alpha below .70
    wrong_keys: list[WrongKey]
    composition: TidyTable
    has_reversed_items: bool
    has_sums_with_gaps: bool
    has_intervals: bool  # for alpha
    scales_with_alpha: list[str]  # empty where that goes without saying
    omega: Coefficient | None
    spearman_brown: Coefficient | None
    without_omega: list[Absence]  # among the scales of three or more items
    without_spearman_brown: list[Absence]  # among those of two
    totals_with_omega: list[str]  # the scales that pool subscales, which one factor may not fit


def build(context: FitContext) -> View | None:
    scales = context.described.scales
    if not (scales and context.options.full):
        return None
    keys = context.described.recipe.scales
    alpha = _coefficient(context, alphas(scales))
    check = reliability_check(scales)  # the fit's check leaves out the scales of the other outcomes
    has_intervals = any(numbers.known(scale.ci_low) for scale in scales.values())
    pairs = {name: scale for name, scale in scales.items() if len(keys[name].items) == 2}
    longer = {name: scale for name, scale in scales.items() if len(keys[name].items) > 2}
    return View(
        scales=context.labels(scales),
        lowest_alpha=alpha.lowest if alpha else None,
        highest_alpha=alpha.highest if alpha else None,
        unreliable=alpha.low if alpha else [],
        wrong_keys=wrong_keys(context, check),
        composition=_table(context, has_intervals),
        has_reversed_items=any(item.reversed for key in keys.values() for item in key.items),
        has_sums_with_gaps=any(key.score == "sum" and _allows_gaps(key) for key in keys.values()),
        has_intervals=has_intervals,
        scales_with_alpha=alpha.scales if alpha else [],
        omega=_coefficient(context, omegas(scales)),
        spearman_brown=_coefficient(context, spearman_browns(scales)),
        without_omega=_absences(context, longer, "omega"),
        without_spearman_brown=_absences(context, pairs, "spearman_brown"),
        totals_with_omega=context.labels(name for name in omegas(scales) if len(keys[name].subscales) > 1),
    )


def _coefficient(context: FitContext, values: dict[str, float]) -> Coefficient | None:
    lowest, highest = extremes(values)
    if lowest is None:
        return None
    scale_count = len(context.described.scales)
    is_range_of_all = highest is not None and len(values) == scale_count
    ascending = sorted(values, key=lambda name: round(values[name], RELIABILITY_DECIMALS))
    return Coefficient(
        lowest=lowest,
        highest=highest,
        scales=[] if scale_count == 1 or is_range_of_all else context.labels(ascending),
        low=context.labels(name for name, value in values.items() if is_low(value)),
    )


def _absences(context: FitContext, scales: dict[str, Reliability], coefficient: str) -> list[Absence]:
    by_reason: dict[Reason, list[str]] = {}
    for name, scale in scales.items():
        if not numbers.known(getattr(scale, coefficient)):
            reason = scale.reasons.get(coefficient, scale.reason or Reason.UNDEFINED)
            by_reason.setdefault(reason, []).append(context.label(name))
    return [Absence(labels, reason) for reason, labels in by_reason.items()]


def _allows_gaps(key: ScaleKey) -> bool:
    return key.min_items < len(key.items)


def _key(key: ScaleKey) -> Key:
    return Key(
        items=[Item(item.name, item.reversed) for item in key.items[:_MOST_ITEMS]],
        more_items=len(key.items[_MOST_ITEMS:]),
        ranges=list(dict.fromkeys(item.range for item in key.items)),
        score=key.score,
        multiplier=None if key.multiply == 1 else key.multiply,
        least_answered=key.min_items if _allows_gaps(key) else None,
    )


def _interval(scale: Reliability) -> Markup:
    """With the decimals of its alpha."""
    style = partial(numbers.bounded, decimals=coefficient_decimals(scale.alpha))
    return phrases.bracket(scale.ci_low, scale.ci_high, style)


def _table(context: FitContext, has_intervals: bool) -> TidyTable:
    scales = context.described.scales
    columns = [Column("scale"), Column("items"), Column("answers"), Column("score")]
    if spearman_browns(scales):
        columns.append(Column("spearman_brown", coefficient_text))
    columns.append(Column("alpha", coefficient_text))
    if has_intervals:
        columns.append(Column("interval", numbers.bounded, header=context.interval_header))
    if omegas(scales):
        columns.append(Column("omega", coefficient_text))
    rows = []
    for name, scale in scales.items():
        key = _key(context.described.recipe.scales[name])
        values = {
            "scale": context.label(name),
            "items": Word("item_list", (key,)),
            "answers": Word("answer_ranges", (key,)),
            "score": Word("scoring", (key,)),
            "alpha": scale.alpha,
            "interval": _interval(scale),
            "omega": scale.omega if len(key.items) > 2 else None,
            "spearman_brown": scale.spearman_brown,
        }
        rows.append(Row(values))
    return TidyTable("scales", columns, rows)
