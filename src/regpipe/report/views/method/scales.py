"""How the scales were scored, and how reliable they are."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.data.records import ScaleKey
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.report.views.reliability import WrongKey, alpha_range, wrong_keys
from regpipe.verdicts.sample import reliability_check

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
class View:
    scales: list[str]
    lowest_alpha: Markup | None  # or the only one
    highest_alpha: Markup | None  # where several scales have one
    unreliable: list[str]  # the scales with an alpha below .70
    wrong_keys: list[WrongKey]
    composition: TidyTable
    has_reversed_items: bool
    has_sums_with_gaps: bool
    has_intervals: bool  # for alpha


def build(context: FitContext) -> View | None:
    scales = context.described.scales
    if not (scales and context.options.full):
        return None
    keys = context.described.recipe.scales.values()
    lowest_alpha, highest_alpha = alpha_range(scales.values())
    check = reliability_check(scales)  # the fit's check leaves out the scales of the other outcomes
    has_intervals = any(numbers.known(scale.ci_low) for scale in scales.values())
    return View(
        scales=context.labels(scales),
        lowest_alpha=lowest_alpha,
        highest_alpha=highest_alpha,
        unreliable=context.labels(check.findings.get("low_alpha", [])),
        wrong_keys=wrong_keys(context, check),
        composition=_table(context, has_intervals),
        has_reversed_items=any(item.reversed for key in keys for item in key.items),
        has_sums_with_gaps=any(key.score == "sum" and _allows_gaps(key) for key in keys),
        has_intervals=has_intervals,
    )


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


def _table(context: FitContext, has_intervals: bool) -> TidyTable:
    columns = [Column("scale"), Column("items"), Column("answers"), Column("score"), Column("alpha", numbers.bounded)]
    if has_intervals:
        columns.append(Column("interval", numbers.bounded, header=context.interval_header))
    rows = []
    for name, scale in context.described.scales.items():
        key = _key(context.described.recipe.scales[name])
        values = {
            "scale": context.label(name),
            "items": Word("item_list", (key,)),
            "answers": Word("answer_ranges", (key,)),
            "score": Word("scoring", (key,)),
            "alpha": scale.alpha,
            "interval": (scale.ci_low, scale.ci_high),
        }
        rows.append(Row(values))
    return TidyTable("scales", columns, rows)
