"""Questions that look like scales and are none: tick all that apply, and rankings."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from regpipe.data.entries.sentinels import is_non_answer
from regpipe.draft.batteries import Battery, Shape
from regpipe.draft.columns import ColumnGuess, examined_numbers
from regpipe.draft.words import any_of, is_listed
from regpipe.names import fold, number_text

_FEWEST_RANKERS = 3
_MOST_RANKED = 100
_FEWEST_TICKS = 5
_MOST_OPTIONS = 30
_MOST_COMBINATIONS = 2000


@dataclass(frozen=True)
class TickBoxes:
    """One column for each option."""

    battery: Battery
    tick: str | None  # what a ticked box holds; None if an unticked one is blank
    may_be_a_checklist: bool = False  # a grid of yes and no looks the same


def tick_boxes(battery: Battery) -> TickBoxes | None:
    if battery.shape is Shape.NEIGHBOURS:
        return None
    held = {guess: _held(guess) for guess in battery.columns}
    boxes = battery.only([guess for guess, values in held.items() if _is_box(guess, values)])
    # One or two others may hold what was written beside "Other".
    if len(boxes.rows) < max(2, len(battery.rows) - 2, len(battery.rows) / 2):
        return None
    if boxes.columns[-1].position - boxes.columns[0].position > len(boxes.rows) + 1:
        return None
    values = {value for guess in boxes.columns for value in held[guess]}
    unticked = set(filter(_is_unticked, values))
    ticked = values - unticked
    if not unticked:
        return TickBoxes(boxes, tick=None) if _are_ticked_or_blank(boxes, ticked) else None
    if len(ticked) != 1:
        return None
    if _is_marked_as_ticks(boxes) or (values == {"0", "1"} and _has_none_of_these(boxes)):
        return TickBoxes(boxes, tick=min(ticked))
    return TickBoxes(boxes, tick=min(ticked), may_be_a_checklist=True) if boxes.is_grid else None


def _held(guess: ColumnGuess) -> list[str]:
    """Three are enough to tell that it is no box."""
    return [*guess.answers[:3], *map(number_text, guess.values[:3])]


def _is_unticked(value: str) -> bool:
    return value == "0" or is_listed(value, "ticks.unticked")


def _is_ticked(value: str) -> bool:
    return value == "1" or is_listed(value, "ticks.ticked")


def _is_box(guess: ColumnGuess, values: list[str]) -> bool:
    if len(values) == 2:
        return any(map(_is_unticked, values)) and any(map(_is_ticked, values))
    return len(values) < 2 and not guess.header.endswith("_TEXT")


def _are_ticked_or_blank(boxes: Battery, values: set[str]) -> bool:
    """A tick is the same mark in every box, or each box's own words or number."""
    used = [guess for guess in boxes.columns if _held(guess)]
    ticked_by_some = [guess for guess in used if guess.blank_count]
    if len(ticked_by_some) < 2 or len({guess.blank_count for guess in boxes.columns}) == 1:
        return False
    return all(map(_is_ticked, values)) or len(values) == len(used)


def _is_marked_as_ticks(boxes: Battery) -> bool:
    """Numbered columns of 0 and 1 may as well be a test's right and wrong answers, which do make a scale."""
    first = boxes.columns[0]
    assert first.cells is not None
    has_tools_name = re.search(r"___|/\S|\(choice=", first.header)
    wordings = [*first.answers, *first.cells.labels.values()]
    has_tools_words = any(re.search("checked|selected|quoted", fold(wording)) for wording in wordings)
    says_so = any_of("ticks.instructions").search(fold(f"{first.header} {first.column.metadata.label}"))
    return bool(has_tools_name or has_tools_words or says_so)


def _has_none_of_these(boxes: Battery) -> bool:
    """A box that is only ever ticked alone, where chance would often have put another beside it."""
    ticked = examined_numbers(boxes.columns) == 1
    in_row = ticked.sum(axis=0)
    for box in ticked:
        with_others = in_row - box > 0
        if box.sum() * with_others.mean() >= _FEWEST_TICKS and not (box & with_others).any():
            return True
    return False


def ranking(battery: Battery) -> Battery | None:
    """Each person gave the places 1, 2, 3 and so on, or named a different option for each place."""
    filled = battery.only([guess for guess in battery.columns if guess.is_numeric or guess.answers])
    if len(filled.rows) > _MOST_RANKED:
        return None
    numeric = filled.only([guess for guess in filled.columns if guess.is_numeric])
    if len(numeric.rows) > 1:
        return numeric if _are_places(examined_numbers(numeric.columns)) else None
    options = {fold(answer) for guess in filled.columns for answer in guess.answers[: _MOST_OPTIONS + 1]}
    if not 2 < len(filled.rows) == len(options) <= _MOST_OPTIONS:
        return None
    places = {option: place for place, option in enumerate(sorted(options), 1)}
    return filled if _are_places(examined_numbers(filled.columns, places)) else None


def _are_places(answers: np.ndarray) -> bool:
    """Some may rank only their first few, and a few may slip."""
    ascending = np.sort(answers, axis=0)
    ascending = ascending[:, ~np.isnan(ascending[1])]
    places = np.arange(1, len(answers) + 1)[:, None]
    is_in_order = ((ascending == places) | np.isnan(ascending)).all(axis=0)
    return bool(len(is_in_order) >= _FEWEST_RANKERS and is_in_order.mean() >= 0.9)


def listed_options(guess: ColumnGuess) -> list[str]:
    """Those of a tick-all question in one column, as in "Cat, Dog", from the commonest. Any other column has none."""
    cells = guess.cells
    if cells is None or not 1 < len(guess.answers) <= _MOST_COMBINATIONS:
        return []
    separator = ";" if any(";" in answer for answer in guess.answers) else ","
    if not any(separator in answer for answer in guess.answers):
        return []
    mentions = Counter[str]()
    alone = set[str]()
    together = set[str]()
    for entry in np.flatnonzero(~cells.blank).tolist():
        options = [option.strip() for option in cells.text(entry).split(separator) if option.strip()]
        mentions.update(dict.fromkeys(options, int(cells.counts[entry])))
        (together if len(options) > 1 else alone).update(options)
    usual = [option for option, count in mentions.most_common(_MOST_OPTIONS) if count >= _FEWEST_TICKS]
    is_closed = sum(mentions[option] for option in usual) >= 0.8 * mentions.total()
    # The parts of "Yes, often" and of "Lyon, France" do not also stand alone.
    is_tick_all = cells.has_ticks or (is_closed and len(alone & together & set(usual)) > 1)
    return [option for option, _ in mentions.most_common() if not is_non_answer(option)] if is_tick_all else []
