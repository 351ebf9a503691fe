"""What a data file suggests about its columns and scales. These are guesses, for the user to confirm."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.cells import Cells, identifiers, read_cells
from regpipe.data.sentinels import is_non_answer, suspected_codes
from regpipe.data.table import RawColumn, RawTable
from regpipe.draft.wordings import ordered_scores
from regpipe.errors import StudyError
from regpipe.names import fold, number_text

_WIDEST_RESPONSE = 10
_ID_NAME = re.compile(r"(response|respondent|participant|subject|case|record|person)?[ _.]?(id|number|no)?|.*[ _]id")


@dataclass
class ColumnGuess:
    name: str
    column: RawColumn
    cells: Cells | None = None
    trouble: str = ""
    missing_codes: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)  # in words, without the missing codes
    is_numeric: bool = False
    labelled_type: str | None = None

    @property
    def values(self) -> np.ndarray:
        """The distinct numbers."""
        return np.unique(self.cells.numbers[~np.isnan(self.cells.numbers)]) if self.cells else np.empty(0)


@dataclass
class ScaleGuess:
    name: str
    items: list[ColumnGuess]
    range: tuple[float, float]
    reverse: list[str]
    recode: dict[str, int | None] | None


def guess_columns(table: RawTable) -> list[ColumnGuess]:
    counts = Counter(column.name for column in table.columns)
    names = [c.name if c.name and counts[c.name] == 1 else f"column {i}" for i, c in enumerate(table.columns, 1)]
    return [_guess_column(name, column, table) for name, column in zip(names, table.columns, strict=True)]


def _guess_column(name: str, column: RawColumn, table: RawTable) -> ColumnGuess:
    try:
        cells = read_cells(column, table.reading)
    except StudyError as error:
        return ColumnGuess(name, column, trouble=str(error))
    declared = [cells.find(code) for code in column.metadata.missing_values]
    declared += [(cells.numbers >= low) & (cells.numbers <= high) for low, high in column.metadata.missing_ranges]
    cells = cells.substitute((entries, None) for entries in declared)
    words, marks = cells.mask(cells.words), cells.gap_marks()
    is_numeric = bool(cells.counts[~np.isnan(cells.numbers)].sum() > 4 * cells.counts[words & ~marks].sum())
    # Among numbers, NA needs no declaring, but a stray word does. Among words it is the other way round.
    codes = [cells.words[entry] for entry in np.flatnonzero(words & ~marks if is_numeric else marks)[:20].tolist()]
    codes += map(number_text, suspected_codes(cells, is_quantity=True))
    codes += [code for code, label in cells.labels.items() if is_non_answer(label) and cells.find(code).any()]
    cells = cells.substitute([(marks, None), *((cells.find(code), None) for code in codes)])
    answers = {fold(word): word for word in sorted(cells.words.values(), reverse=True)}
    guess = ColumnGuess(name, column, cells, "", list(dict.fromkeys(codes)), sorted(answers.values()), is_numeric)
    if cells.labels and len(values := guess.values) > 2:
        labels = [cells.labels[code] for code in map(number_text, values) if code in cells.labels]
        if len(labels) >= len(values) / 2:
            is_quantity = ordered_scores(labels) or len(labels) < len(values) or len(values) > limits.LEVELS
            guess.labelled_type = "numeric" if is_quantity else "categorical"
    return guess


def guess_id(columns: list[ColumnGuess]) -> str | None:
    for guess in columns:
        if guess.column.name and _ID_NAME.fullmatch(fold(guess.name)):
            names = identifiers(guess.column)
            if len(arrays.encode(names)[1]) == len(names):
                return guess.name
    return None


def guess_scales(columns: list[ColumnGuess]) -> list[ScaleGuess]:
    """Three or more columns with one stem, answered on much the same short range."""
    by_stem = defaultdict(list)
    for guess in columns:
        found = re.fullmatch(r"(.+?)(?:[ _.]*\d+_?[rR]?| - .+| ?\[.+\])", guess.name) or re.fullmatch(
            r"(.+)_[^_]+", guess.name
        )
        if found and guess.cells and guess.name == guess.column.name:
            by_stem[found[1], guess.is_numeric].append(guess)
    taken, scales = {fold(guess.name) for guess in columns}, list[ScaleGuess]()
    for (stem, is_numeric), items in by_stem.items():
        name = stem if len(stem) <= 30 else f"scale{len(scales) + 1}"
        while fold(name) in taken:
            name += "_scale"
        if scale := (_numeric_scale if is_numeric else _worded_scale)(name, items):
            scales.append(scale)
            taken.add(fold(name))
    return scales


def _numeric_scale(name: str, columns: list[ColumnGuess]) -> ScaleGuess | None:
    spans = {
        item.name: (values[0], values[-1])
        for item in columns
        if len(values := item.values) > 1 and np.ptp(values) <= _WIDEST_RESPONSE and not (values % 1).any()
    }
    if not spans:
        return None
    usual = Counter(spans.values()).most_common(1)[0][0]
    items = [item for item in columns if item.name in spans and np.abs(np.subtract(spans[item.name], usual)).max() <= 2]
    if len(items) < 3:
        return None
    bounds = min(spans[item.name][0] for item in items), max(spans[item.name][1] for item in items)
    return ScaleGuess(name, items, bounds, _reversed(items, None), None)


def _worded_scale(name: str, columns: list[ColumnGuess]) -> ScaleGuess | None:
    items = [item for item in columns if len(item.answers) <= _WIDEST_RESPONSE + 3 and ordered_scores(item.answers)]
    recode = ordered_scores(list({fold(answer): answer for item in items for answer in item.answers}.values()))
    if len(items) < 3 or not recode:
        return None
    scores = [score for score in recode.values() if score is not None]
    return ScaleGuess(name, items, (min(scores), max(scores)), _reversed(items, recode), recode)


def _reversed(items: list[ColumnGuess], recode: dict[str, int | None] | None) -> list[str]:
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
