"""Guessing which columns make up a scale, its range, and which of them are reversed."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from regpipe.data.entries.label_order import given_labels
from regpipe.data.entries.ladders import WIDEST_RATING, Ladder, Scores, closest_ladder, ordered_scores
from regpipe.draft.columns import ColumnGuess
from regpipe.names import fold

_USUAL_LOWS = (1,)
_USUAL_HIGHS = (5, 7, 10)
_MOST_ANSWERS = WIDEST_RATING + 3  # a rating's points, and some ways not to answer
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
    taken = {fold(guess.name) for guess in columns}
    scales: list[ScaleGuess] = []
    for stem, items in by_stem.items():
        name = stem if len(stem) <= 30 else f"scale{len(scales) + 1}"
        while fold(name) in taken:
            name += "_scale"
        scale = _worded_scale(name, items, columns) or _numeric_scale(name, items)
        if scale:
            scales.append(scale)
            taken.add(fold(name))
    return scales


def also_offered(answers: list[str], columns: list[ColumnGuess]) -> list[str]:
    """Another question with all these answers and more shows a point that nobody chose here."""
    given = set(map(fold, answers))
    closed = (column.answers for column in columns if len(column.answers) <= _MOST_ANSWERS)
    wider = (others for others in closed if given < set(map(fold, others)))
    return min((others for others in wider if ordered_scores(others)), key=len, default=[])


def _worded_scale(name: str, columns: list[ColumnGuess], every_column: list[ColumnGuess]) -> ScaleGuess | None:
    if all(item.is_numeric for item in columns):
        return None
    candidates = [item for item in columns if len(_wordings(item)) <= _MOST_ANSWERS]
    ladder = closest_ladder([answer for item in candidates for answer in _wordings(item)])
    items = [item for item in candidates if _is_rated_in_words(_wordings(item), ladder)]
    spellings = {fold(answer): answer for item in items for answer in _wordings(item)}
    answers = list(spellings.values())
    recode = ordered_scores(answers, also_offered(answers, every_column))
    if len(items) < 3 or not recode:
        return None
    scores = [score for score in recode.values() if score is not None]
    bounds = (min(*scores, 1), max(scores))
    return ScaleGuess(name, items, range=bounds, reverse=_reversed(items, recode), recode=recode)


def _wordings(item: ColumnGuess) -> list[str]:
    """Labels count too, as an item's may be in order only because nobody chose the answer that is out of place."""
    assert item.cells is not None
    return item.answers or list(given_labels(item.cells).values())


def _is_rated_in_words(answers: list[str], ladder: Ladder) -> bool:
    return bool(ordered_scores(answers)) or any(fold(answer) in ladder.rungs for answer in answers)


def _answers(item: ColumnGuess) -> Counter[float]:
    assert item.cells is not None
    counts = Counter[float]()
    for number, count in zip(item.cells.numbers.tolist(), item.cells.counts.tolist(), strict=True):
        if count and not np.isnan(number):
            counts[number] += count
    return counts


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


def _numeric_scale(name: str, columns: list[ColumnGuess]) -> ScaleGuess | None:
    rated = [item for item in columns if item.is_numeric and 1 < len(item.values) <= 2 * WIDEST_RATING]
    answers = {item.name: _answers(item) for item in rated if not (item.values % 1).any()}
    spans = {item: _without_typos(counts) for item, counts in answers.items()}
    spans = {item: (low, high) for item, (low, high) in spans.items() if high - low <= WIDEST_RATING}
    if not spans:
        return None
    usual = Counter(spans.values()).most_common(1)[0][0]
    items = [item for item in rated if item.name in spans and _is_on_the_same_scale(spans[item.name], usual)]
    if len(items) < 3:
        return None
    bounds = _without_typos(sum((answers[item.name] for item in items), Counter[float]()))
    return ScaleGuess(name, items, range=bounds, reverse=_reversed(items, None), recode=None)


def _is_on_the_same_scale(span: tuple[float, float], usual: tuple[float, float]) -> bool:
    """An item that everyone agrees with has a narrow span at the top. One at the bottom may be a yes or no."""
    is_near = np.abs(np.subtract(span, usual)).max() <= 2
    is_at_the_top = span[0] >= usual[0] and span[1] == usual[1]
    return bool(is_near or is_at_the_top)


def _reversed(items: list[ColumnGuess], recode: Scores | None) -> list[str]:
    """The smaller of the two camps on the first principal component."""
    targets = {word: None if score is None else str(score) for word, score in (recode or {}).items()}
    standardized = []
    for item in items:
        assert item.cells is not None
        scored = item.cells.substitute([(item.cells.find(word), target) for word, target in targets.items()])
        values = scored.numbers_by_row()
        standardized.append(np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1)))
    answers = np.array(standardized)
    loadings = np.linalg.eigh(answers @ answers.T).eigenvectors[:, -1]
    loadings *= np.sign(np.sign(loadings).sum() or loadings[0])
    return [item.name for item, loading in zip(items, loadings, strict=True) if loading < -0.1]
