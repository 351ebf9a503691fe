"""Guessing which columns make up a scale, its range, and which of them are reversed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from regpipe.data.entries.label_order import given_labels
from regpipe.data.entries.ladders import (
    WIDEST_RATING,
    Ladder,
    Scores,
    closest_ladder,
    in_likely_order,
    is_stock_answer,
    ordered_scores,
)
from regpipe.draft.batteries import Battery, Shape
from regpipe.draft.coherence import Coherence
from regpipe.draft.columns import MOST_RATING_ANSWERS, ColumnGuess, examined_numbers
from regpipe.draft.likelihood import is_likely_scale
from regpipe.draft.recodes import Offered, score_range, uses
from regpipe.draft.words import is_listed
from regpipe.names import fold

_USUAL_LOWS = (1,)
_USUAL_HIGHS = (5, 7, 10)
_RARE = 0.005  # of a scale's answers
_LEAST_WHOLE = 0.9  # of an item's answers; the rest may be imputed
_MOST_VALUES = 200
_MOST_ITEMS = 300
_MOST_UNORDERED = 8
_LEAST_USES = 3  # of an answer, on average


@dataclass(frozen=True)
class _Rated:
    """Items that are answered on much the same short range."""

    items: list[ColumnGuess]
    range: tuple[float, float]
    recode: Scores | None = None

    def coherence(self) -> Coherence:
        return Coherence(examined_numbers(self.items, self.recode))


@dataclass(frozen=True)
class ScaleGuess:
    battery: Battery  # of its items alone
    range: tuple[float, float]
    is_offered: bool  # one that is not is drafted only for a model that names it
    reverse: list[ColumnGuess] = field(default_factory=list)
    recode: Scores | None = None
    unordered: list[str] = field(default_factory=list)  # answers that only the user can score
    left_out: list[ColumnGuess] = field(default_factory=list)  # named as its items are, but answered otherwise


def guess_scales(battery: Battery, offered: Offered) -> Iterator[ScaleGuess]:
    if battery.shape is Shape.NEIGHBOURS:
        parts = [battery.only(block) for run in _answered_alike(battery.columns) for block in _blocks(run, offered)]
    else:
        parts = [battery.only(_possible_items(battery))]
    for part in parts:
        scale = _scale(part, offered) or _unordered_scale(part)
        if scale:
            yield scale


def _possible_items(battery: Battery) -> list[ColumnGuess]:
    """Without a total, or the reversed copy of an item that is there itself."""
    rows = set(battery.rows.values())
    items = []
    for guess, row in battery.rows.items():
        reversed_copy = re.fullmatch(r"(\d+)\D+", row) if battery.shape is Shape.NUMBERED else None
        if not (is_listed(row, "scale.not_items") or (reversed_copy and reversed_copy[1] in rows)):
            items.append(guess)
    return items


def _rated(columns: list[ColumnGuess], offered: Offered) -> _Rated | None:
    if not 2 <= len(columns) <= _MOST_ITEMS:
        return None
    return _rated_in_words(columns, offered) or _rated_in_numbers(columns)


def _scale(battery: Battery, offered: Offered) -> ScaleGuess | None:
    rated = _rated(battery.columns, offered)
    if not rated:
        return None
    coherence = rated.coherence()
    is_against = coherence.runs_against_the_rest()
    return ScaleGuess(
        battery.only(rated.items),
        range=rated.range,
        is_offered=is_likely_scale(battery, rated.items, rated.range) and coherence.could_be_a_scale(),
        reverse=[item for item, is_reversed in zip(rated.items, is_against, strict=True) if is_reversed],
        recode=rated.recode,
        left_out=_left_out(battery, rated.items),
    )


def _answered_alike(columns: list[ColumnGuess]) -> list[list[ColumnGuess]]:
    runs = [[columns[0]]]
    for before, guess in pairwise(columns):
        if _share_a_rating(before, guess):
            runs[-1].append(guess)
        else:
            runs.append([guess])
    return runs


def _share_a_rating(first: ColumnGuess, second: ColumnGuess) -> bool:
    if first.is_numeric and second.is_numeric:
        highs = [span[1] for span in (_span(first), _span(second)) if span]
        return len(highs) == 2 and max(highs) - min(highs) <= 1
    if not all(0 < len(guess.answers) <= MOST_RATING_ANSWERS for guess in (first, second)):
        return False
    return bool(ordered_scores(_distinct_wordings([first, second])))


def _blocks(run: list[ColumnGuess], offered: Offered) -> list[list[ColumnGuess]]:
    """No name shows where one grid ends and the next begins, so the answers must."""
    rated = _rated(run, offered)
    return [rated.items[block] for block in rated.coherence().blocks()] if rated else []


def _rated_in_words(columns: list[ColumnGuess], offered: Offered) -> _Rated | None:
    if all(item.is_numeric for item in columns):
        return None
    candidates = [item for item in columns if len(_wordings(item)) <= MOST_RATING_ANSWERS]
    ladder = closest_ladder([answer for item in candidates for answer in _wordings(item)])
    items = [item for item in candidates if _is_rated_in_words(_wordings(item), ladder)]
    recode = offered.scores(_distinct_wordings(items), items) or offered.scores(_without_strays(items), items)
    if len(items) < 2 or not recode:
        return None
    return _Rated(items, range=score_range(recode), recode=recode)


def _without_strays(items: list[ColumnGuess]) -> list[str]:
    """An answer that one person wrote in gets no score, so a run stops and names it."""
    return [answer for answer in _distinct_wordings(items) if is_stock_answer(answer) or uses(answer, items) > 1]


def _unordered_scale(battery: Battery) -> ScaleGuess | None:
    """A question whose rows share their answers, in words of no known order or spacing."""
    if not battery.is_one_question:
        return None
    closed = [guess for guess in battery.columns if 1 < len(guess.answers) <= MOST_RATING_ANSWERS]
    closed = list(filter(_is_chosen_from_a_list, closed))
    rows_with = Counter(fold(answer) for guess in closed for answer in guess.answers)
    shared = {answer for answer, rows in rows_with.items() if rows > 1}
    items = [guess for guess in closed if len(shared.intersection(map(fold, guess.answers))) > len(guess.answers) / 2]
    answers = [answer for answer in _distinct_wordings(items) if fold(answer) in shared or is_stock_answer(answer)]
    if len(items) < 3 or not 2 < len(answers) <= _MOST_UNORDERED:
        return None
    return ScaleGuess(
        battery.only(items),
        range=(1, len(answers)),
        is_offered=battery.is_grid,
        unordered=in_likely_order(answers),
        left_out=_left_out(battery, items),
    )


def _left_out(battery: Battery, items: list[ColumnGuess]) -> list[ColumnGuess]:
    if is_listed(battery.stem, "scale.generic"):
        return []
    kept = set(items)
    return [guess for guess in battery.columns if guess not in kept and (guess.answers or len(guess.values))]


def _is_chosen_from_a_list(guess: ColumnGuess) -> bool:
    """Answers that hardly repeat were typed, and may be personal."""
    assert guess.cells is not None
    return len(guess.cells.codes) - guess.blank_count >= _LEAST_USES * len(guess.answers)


def _distinct_wordings(items: list[ColumnGuess]) -> list[str]:
    spellings = {fold(answer): answer for item in items for answer in _wordings(item)}
    return list(spellings.values())


def _wordings(item: ColumnGuess) -> list[str]:
    """Labels count too, as an item's may be in order only because nobody chose the answer that is out of place."""
    assert item.cells is not None
    return item.answers or list(given_labels(item.cells).values())


def _is_rated_in_words(answers: list[str], ladder: Ladder) -> bool:
    return any(answer in ladder.rungs for answer in answers) or bool(ordered_scores(answers))


def _answers(item: ColumnGuess) -> Counter[float]:
    assert item.cells is not None
    counts = Counter[float]()
    for number, count in zip(item.cells.numbers.tolist(), item.cells.counts.tolist(), strict=True):
        if count and not np.isnan(number):
            counts[number] += count
    return counts


def _whole(answers: Counter[float]) -> Counter[float]:
    return Counter({value: count for value, count in answers.items() if value.is_integer()})


def _without_typos(counts: Counter[float]) -> tuple[float, float]:
    """The lowest and highest answer. A stray value stays outside the range, where a run stops and names it."""
    values = sorted(counts)
    few = max(1, _RARE * counts.total())
    for end, inner, usual in ((0, 1, _USUAL_LOWS), (-1, -2, _USUAL_HIGHS)):
        while len(values) > 2 and counts[values[end]] <= few:
            is_apart = abs(values[end] - values[inner]) > 1
            is_past_a_usual_end = values[inner] in usual and counts[values[inner]] >= 5 * counts[values[end]]
            if not (is_apart or is_past_a_usual_end):
                break
            del values[end]
    return values[0], values[-1]


def _span(item: ColumnGuess) -> tuple[float, float] | None:
    """None unless it could be a rating."""
    if not item.is_numeric or not 1 < len(item.values) <= _MOST_VALUES:
        return None
    answers = _answers(item)
    whole = _whole(answers)
    if not 1 < len(whole) <= 2 * WIDEST_RATING or whole.total() < _LEAST_WHOLE * answers.total():
        return None
    low, high = _without_typos(whole)
    return (low, high) if high - low <= WIDEST_RATING else None


def _rated_in_numbers(columns: list[ColumnGuess]) -> _Rated | None:
    found = {item: _span(item) for item in columns}
    spans = {item: span for item, span in found.items() if span}
    if not spans:
        return None
    usual = Counter(spans.values()).most_common(1)[0][0]
    items = [item for item, span in spans.items() if _is_on_the_same_scale(span, usual)]
    if len(items) < 2:
        return None
    pooled = sum(map(_answers, items), Counter[float]())
    return _Rated(items, range=_without_typos(_whole(pooled)))


def _is_on_the_same_scale(span: tuple[float, float], usual: tuple[float, float]) -> bool:
    """An item that everyone agrees with has a narrow span at the top. One at the bottom may be a yes or no."""
    is_near = np.abs(np.subtract(span, usual)).max() <= 2
    is_at_the_top = span[0] >= usual[0] and span[1] == usual[1]
    return bool(is_near or is_at_the_top)
