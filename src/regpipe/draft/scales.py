"""Guessing which columns make up a scale, its range, and which of them are reversed."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from regpipe.data.entries.label_order import given_labels
from regpipe.data.entries.ladders import WIDEST_RATING, Scores, closest_ladder, ordered_scores
from regpipe.draft.columns import ColumnGuess
from regpipe.names import fold

_USUAL_LOWS, _USUAL_HIGHS = (1,), (5, 7, 10)
_RARE = 0.005  # of a scale's answers


@dataclass
class ScaleGuess:
    name: str
    items: list[ColumnGuess]
    range: tuple[float, float]
    reverse: list[str]
    recode: Scores | None


def guess_scales(columns: list[ColumnGuess]) -> list[ScaleGuess]:
    """Three or more columns with one stem, answered on much the same short range."""
    by_stem = defaultdict(list)
    for guess in columns:
        numbered = re.fullmatch(r"(.+?)(?:[ _.]*\d+_?[rR]?| - .+| ?\[.+\])", guess.name)
        found = numbered or re.fullmatch(r"(.+)_[^_]+", guess.name)
        if found and guess.cells and guess.name == guess.column.name:
            by_stem[found[1]].append(guess)
    taken, scales = {fold(guess.name) for guess in columns}, list[ScaleGuess]()
    for stem, items in by_stem.items():
        name = stem if len(stem) <= 30 else f"scale{len(scales) + 1}"
        while fold(name) in taken:
            name += "_scale"
        if scale := _worded_scale(name, items, columns) or _numeric_scale(name, items):
            scales.append(scale)
            taken.add(fold(name))
    return scales


def also_offered(answers: list[str], columns: list[ColumnGuess]) -> list[str]:
    """Another question with all these answers and more shows a point that nobody chose here."""
    given = set(map(fold, answers))
    wider = (c.answers for c in columns if len(c.answers) <= WIDEST_RATING + 3 and given < set(map(fold, c.answers)))
    return min((others for others in wider if ordered_scores(others)), key=len, default=[])


def _worded_scale(name: str, columns: list[ColumnGuess], every_column: list[ColumnGuess]) -> ScaleGuess | None:
    if all(item.is_numeric for item in columns):
        return None
    # An item's labels may be in order only because nobody chose the answer that is out of place.
    worded = [(item, item.answers or list(given_labels(item.cells).values())) for item in columns if item.cells]
    worded = [(item, answers) for item, answers in worded if len(answers) <= WIDEST_RATING + 3]
    ladder = closest_ladder([answer for _, answers in worded for answer in answers])
    worded = [
        (i, answers)
        for i, answers in worded
        if ordered_scores(answers) or set(map(fold, answers)) & ladder.rungs.keys()
    ]
    answers = list({fold(answer): answer for _, answers in worded for answer in answers}.values())
    recode = ordered_scores(answers, also_offered(answers, every_column))
    if len(worded) < 3 or not recode:
        return None
    items, scores = [item for item, _ in worded], [score for score in recode.values() if score is not None]
    return ScaleGuess(name, items, (min(*scores, 1), max(scores)), _reversed(items, recode), recode)


def _answers(item: ColumnGuess) -> Counter[float]:
    assert item.cells is not None
    counts = Counter[float]()
    for number, count in zip(item.cells.numbers.tolist(), item.cells.counts.tolist(), strict=True):
        counts[number] += count if number == number else 0
    return +counts


def _without_typos(counts: Counter[float]) -> tuple[float, float]:
    """The lowest and highest answer. A stray value stays outside the range, where a run stops and names it."""
    values, few = sorted(counts), max(1, _RARE * counts.total())
    for end, inner, usual in ((0, 1, _USUAL_LOWS), (-1, -2, _USUAL_HIGHS)):
        while len(values) > 2 and counts[values[end]] <= few:
            is_apart = abs(values[end] - values[inner]) > 1
            is_past_a_usual_end = values[inner] in usual and counts[values[inner]] >= 5 * counts[values[end]]
            if not (is_apart or is_past_a_usual_end):
                break
            del values[end]
    return values[0], values[-1]


def _numeric_scale(name: str, columns: list[ColumnGuess]) -> ScaleGuess | None:
    rated = [item for item in columns if item.is_numeric and 1 < len(item.values) <= 2 * WIDEST_RATING]
    answers = {item.name: _answers(item) for item in rated if not (item.values % 1).any()}
    spans = {item: _without_typos(counts) for item, counts in answers.items()}
    if not (spans := {item: span for item, span in spans.items() if span[1] - span[0] <= WIDEST_RATING}):
        return None
    usual = Counter(spans.values()).most_common(1)[0][0]
    items = [item for item in rated if item.name in spans and _is_on_the_same_scale(spans[item.name], usual)]
    if len(items) < 3:
        return None
    bounds = _without_typos(sum((answers[item.name] for item in items), Counter[float]()))
    return ScaleGuess(name, items, bounds, _reversed(items, None), None)


def _is_on_the_same_scale(span: tuple[float, float], usual: tuple[float, float]) -> bool:
    """An item that everyone agrees with has a narrow span at the top. One at the bottom may be a yes or no."""
    return bool(np.abs(np.subtract(span, usual)).max() <= 2 or (span[0] >= usual[0] and span[1] == usual[1]))


def _reversed(items: list[ColumnGuess], recode: Scores | None) -> list[str]:
    """The smaller of the two camps on the first principal component."""
    answers = []
    for cells in filter(None, (item.cells for item in items)):
        scored = cells.substitute(
            (cells.find(word), None if n is None else str(n)) for word, n in (recode or {}).items()
        )
        values = scored.numbers[scored.codes]
        answers.append(np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1)))
    loadings = np.linalg.eigh(np.array(answers) @ np.array(answers).T).eigenvectors[:, -1]
    loadings *= np.sign(np.sign(loadings).sum() or loadings[0])
    return [item.name for item, loading in zip(items, loadings, strict=True) if loading < -0.1]
