"""What a data file suggests about each of its columns. These are guesses, for the user to confirm."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from regpipe import limits
from regpipe.data.entries.cells import Cells, read_cells
from regpipe.data.entries.label_order import are_out_of_order, given_labels
from regpipe.data.entries.ladders import (
    WIDEST_RATING,
    closest_ladder,
    is_stock_answer,
    ordered_scores,
    stated_number,
    stated_numbers,
)
from regpipe.data.entries.sentinels import is_non_answer, suspected_codes
from regpipe.data.entries.survey_tools import PLACEHOLDERS
from regpipe.data.readers.question_codes import question_codes
from regpipe.data.table import RawColumn, RawTable
from regpipe.draft.words import has_listed_word
from regpipe.errors import StudyError
from regpipe.names import as_number, fold, number_text

MOST_ANSWERS = 12  # more are free text
MOST_RATING_ANSWERS = WIDEST_RATING + 3  # a rating's points, and some ways not to answer
_MOST_SHOWN = 8
_MOST_STRAY_WORDS = 20
_ROWS_EXAMINED = 20_000


@dataclass(eq=False)
class ColumnGuess:
    header: str  # or "column 12", where that is blank or not the only one
    position: int
    column: RawColumn
    cells: Cells | None = None  # without its missing codes, and with `anchors` replaced
    trouble: str = ""
    missing_codes: list[str] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)  # the worded points of a rating that is otherwise numbers
    answers: list[str] = field(default_factory=list)  # in words, without the missing codes
    is_numeric: bool = False
    type: str | None = None
    code: str = ""  # its question's, if that names no other column
    short_name: str = ""  # one that the draft declares under variables
    values: np.ndarray = field(init=False)  # the distinct numbers

    def __post_init__(self) -> None:
        self.values = self.cells.distinct_numbers() if self.cells else np.empty(0)

    @property
    def own_name(self) -> str:
        """The one that needs no declaration."""
        return self.code or self.header

    @property
    def name(self) -> str:
        return self.short_name or self.own_name

    def add_missing_code(self, code: str) -> None:
        assert self.cells is not None
        self.missing_codes.append(code)
        self.cells = self.cells.substitute([(self.cells.find(code), None)])
        self.values = self.cells.distinct_numbers()

    @property
    def has_labels(self) -> bool:
        return bool(self.cells and self.cells.labels)

    @property
    def blank_count(self) -> int:
        return int(self.cells.counts[self.cells.blank].sum()) if self.cells else 0

    @property
    def shown_answers(self) -> list[str]:
        """Those that a draft may quote. Free text may be personal, so none of it is copied."""
        return self.answers[:_MOST_SHOWN] if len(self.answers) <= MOST_ANSWERS else []


def examined_numbers(columns: list[ColumnGuess], scores: Mapping[str, int | None] | None = None) -> np.ndarray:
    """A row for each column, with its words scored. Of a long file, cases from all through it are enough."""
    targets = {word: None if score is None else str(score) for word, score in (scores or {}).items()}
    rows = []
    for guess in columns:
        assert guess.cells is not None
        scored = guess.cells.substitute([(guess.cells.find(word), target) for word, target in targets.items()])
        step = len(scored.codes) // _ROWS_EXAMINED + 1
        rows.append(scored.numbers[scored.codes[::step]])
    return np.array(rows)


def guess_columns(table: RawTable, rows: np.ndarray) -> list[ColumnGuess]:
    """From these rows alone."""
    counts = Counter(column.name for column in table.columns)
    guesses = []
    for position, column in enumerate(table.columns):
        header = column.name if column.name and counts[column.name] == 1 else f"column {position + 1}"
        examined = column if len(rows) == table.rows else column.take(rows)
        guesses.append(_guess_column(header, position, examined, table))
    _add_codes(guesses)
    return guesses


def _add_codes(columns: list[ColumnGuess]) -> None:
    uses = Counter(fold(name) for guess in columns for name in (guess.column.name, *guess.column.metadata.aliases))
    for guess in columns:
        codes = question_codes(guess.column.metadata)
        if codes and uses[fold(codes[-1])] == 1:
            guess.code = codes[-1]  # without brackets, it needs no quotes in a list


def share_missing_codes(rows: list[ColumnGuess]) -> None:
    """One row of a question may have too few answers to show that its -1 is the code that it is in most others."""
    for code in dict.fromkeys(code for guess in rows for code in guess.missing_codes):
        number = as_number(code)
        if number is None:
            continue
        coded = [guess for guess in rows if code in guess.missing_codes]
        answers = np.concatenate([guess.values for guess in coded])
        uncoded = [guess for guess in rows if np.setdiff1d(guess.values, answers).tolist() == [number]]
        if len(uncoded) < len(coded):
            for guess in uncoded:
                guess.add_missing_code(code)


def _guess_column(header: str, position: int, column: RawColumn, table: RawTable) -> ColumnGuess:
    if column.metadata.fault:
        return ColumnGuess(header, position, column, trouble=column.metadata.fault)
    try:
        cells = _without_declared_codes(read_cells(column, table.reading), column)
    except StudyError as error:
        return ColumnGuess(header, position, column, trouble=str(error))
    codes = _missing_codes(cells)
    gaps = [cells.gap_marks(), *map(cells.find, codes)]
    cells = cells.substitute((entries, None) for entries in gaps)
    anchors = _anchors(cells)
    cells = cells.substitute((cells.find(word), str(point)) for word, point in anchors.items())
    # Of several spellings, the first in order stands for all.
    spellings = {fold(word): word for word in sorted(cells.words.values(), reverse=True)}
    guess = ColumnGuess(
        header=header,
        position=position,
        column=column,
        cells=cells,
        missing_codes=codes,
        anchors=anchors,
        answers=sorted(spellings.values()),
        is_numeric=_is_mostly_numbers(cells),
    )
    labels = given_labels(cells)
    if guess.is_numeric and are_out_of_order(labels) and len(labels) == len(guess.values):
        guess.answers = list(labels.values())  # to be scored by their words
        guess.is_numeric = False
    else:
        guess.type = _type(guess, cells, labels)
    return guess


def _without_declared_codes(cells: Cells, column: RawColumn) -> Cells:
    declared = [cells.find(code) for code in (*column.metadata.missing_values, *PLACEHOLDERS)]
    declared += [(cells.numbers >= low) & (cells.numbers <= high) for low, high in column.metadata.missing_ranges]
    return cells.substitute((entries, None) for entries in declared)


def _is_mostly_numbers(cells: Cells) -> bool:
    words = cells.mask(cells.words) & ~cells.gap_marks()
    return bool(cells.counts[~np.isnan(cells.numbers)].sum() > 4 * cells.counts[words].sum())


def _is_rating(numbers: np.ndarray) -> bool:
    values = np.unique(numbers[~np.isnan(numbers)])
    return bool(len(values) and np.ptp(values) <= WIDEST_RATING and not (values % 1).any())


def _missing_codes(cells: Cells) -> list[str]:
    suspected = suspected_codes(cells, is_quantity=True)
    marks = cells.gap_marks()
    words = [word for entry, word in cells.words.items() if not marks[entry]][:_MOST_STRAY_WORDS]
    if np.isnan(cells.numbers).all() or (not _is_mostly_numbers(cells) and not _is_rating(cells.numbers)):
        codes = [cells.words[entry] for entry in np.flatnonzero(marks).tolist()]
    elif _is_rating(cells.numbers[~np.isin(cells.numbers, suspected)]):  # any other word may be one of its points
        codes = list(filter(is_non_answer, words))
    else:  # "about 7" stands for a number, which only the user can give
        codes = [word for word in words if not re.search(r"\d", word)]
    codes += map(number_text, suspected)
    codes += [code for code, label in cells.labels.items() if is_non_answer(label) and cells.find(code).any()]
    return list(dict.fromkeys(codes))


def _anchors(cells: Cells) -> dict[str, int]:
    """As in 1 - Never, 2, 3, 4, 5 - Always, or in Disagree, 2, 3, 4, Agree."""
    words = set(cells.words.values())
    if not words or len(words) > WIDEST_RATING:
        return {}
    values = cells.distinct_numbers()
    if not _is_rating(values):
        return {}
    stated = stated_numbers(sorted(words))
    if len(set(stated.values()) - set(values.tolist())) == len(words):  # a second 3 with words is a remark
        return dict(sorted(stated.items(), key=lambda item: item[1]))
    ordered = list(ordered_scores(words) or ())
    if len(ordered) not in (2, 3) or values[0] not in (1, 2) or len(values) < 2:
        return {}
    low = int(values[0]) - 1
    high = int(values[-1]) + 1
    inner = sorted(set(range(low + 1, high)) - set(values.tolist()))
    points = [low, high] if len(ordered) == 2 else [low, *inner, high]
    return dict(zip(ordered, points, strict=True)) if len(points) == len(ordered) else {}


def _type(guess: ColumnGuess, cells: Cells, labels: dict[float, str]) -> str | None:
    values = guess.values
    if cells.has_ticks:
        return "categorical"
    if guess.answers:
        is_rating = _is_rating(values) and len(values) > 2 and len(guess.answers) <= 3
        return "categorical" if len(values) and not guess.is_numeric and not is_rating else None
    if not 2 < len(values) <= limits.LEVELS or (values % 1).any():
        return "numeric" if len(labels) >= len(values) / 2 > 1 else None
    if labels:
        return "numeric" if _label_a_quantity(labels, values) else "categorical"
    if has_listed_word(re.sub(r"\d", " ", guess.header), "columns.nominal"):
        return "categorical"
    return "numeric" if _is_rating(values) and not guess.anchors else None


def _label_a_quantity(labels: dict[float, str], values: np.ndarray) -> bool:
    """A rating has words at its ends and perhaps its middle, or words that are known to be in order."""
    worded = {code: label for code, label in labels.items() if stated_number(label) != code or len(label) > 5}
    if len(worded) < len(values) and set(worded) <= {values[0], values[-1], (values[0] + values[-1]) / 2}:
        return True
    ladder = closest_ladder(labels.values())
    on_ladder = sum(fold(label) in ladder.rungs for label in labels.values())
    anchored = sum(is_stock_answer(re.sub(r"^\W*\d+\W*", "", label)) for label in labels.values())
    return on_ladder == len(labels) or anchored > len(labels) / 2 or len(values) > 4 * len(labels) > 0
