"""A column as its distinct entries, so that each step of cleaning handles an answer once, however many gave it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.entries.numbers import parse_numbers
from regpipe.data.entries.tick_lists import are_ticks, expects_decimal_commas
from regpipe.data.joining.messages import about_joined_file
from regpipe.data.records import Reading
from regpipe.data.table import RawColumn
from regpipe.names import as_number, fold, number_text, tidy

GAP_MARKS = frozenset({"na", "n/a", "nan", ".", "#n/a", "#null!"})
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d\S*)?")
_MOST_SPELLINGS = 1000


@dataclass(frozen=True)
class Cells:
    """An entry is a number, a word, or neither, which is blank."""

    codes: np.ndarray  # each row's entry
    numbers: np.ndarray  # by entry
    words: dict[int, str]
    spellings: dict[int, str] = field(default_factory=dict)  # of numbers such as $1,200
    labels: dict[str, str] = field(default_factory=dict)
    decimal: str = "."
    style: tuple[str, ...] = ()
    has_ticks: bool = False  # answers such as 1,2, to a tick-all question

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.numbers))

    @property
    def blank(self) -> np.ndarray:
        return np.isnan(self.numbers) & ~self.mask(self.words)

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for entry, text in (self.words | self.spellings).items():
            index[fold(text)].append(entry)
        return index

    def mask(self, entries: Iterable[int]) -> np.ndarray:
        chosen = np.zeros(len(self.numbers), bool)
        chosen[list(entries)] = True
        return chosen

    def words_where(self, holds: Callable[[str], object]) -> np.ndarray:
        return self.mask(entry for entry, word in self.words.items() if holds(word))

    def filled(self) -> list[int]:
        """The entries that some row has, and that are not blank."""
        return np.flatnonzero(~self.blank & (self.counts > 0)).tolist()

    def numbers_by_row(self) -> np.ndarray:
        return self.numbers[self.codes]

    def distinct_numbers(self) -> np.ndarray:
        return np.unique(self.numbers[~np.isnan(self.numbers)])

    def word_array(self) -> pa.Array:
        """By entry, with null for a number or a blank."""
        return arrays.from_texts([self.words.get(entry) for entry in range(len(self.numbers))])

    def text(self, entry: int) -> str:
        return self.words.get(entry) or self.spellings.get(entry) or number_text(self.numbers[entry])

    def label(self, entry: int) -> str | None:
        return self.labels.get(self.words.get(entry) or number_text(self.numbers[entry]))

    def number(self, value: str) -> float | None:
        """A value in the study file may use the column's own decimal mark."""
        return as_number(value.replace(self.decimal, "."))

    def find(self, value: str, *, by_label: bool = True) -> np.ndarray:
        """The entries that a value in the study file means: by number, by text in any case, or by label."""
        found = self.mask(self._by_text.get(fold(value), []))
        number = self.number(value)
        if number is not None:
            return found | (self.numbers == number) | (self.numbers == _in_single_precision(number))
        if by_label:
            for code, label in self.labels.items():
                if fold(label) == fold(value):
                    found |= self.find(code, by_label=False)
        return found

    def match(self, values: Iterable[str]) -> dict[str, np.ndarray]:
        """The entries of each value. Where two values differ only in case, an exact match wins."""
        found = {value: self.find(value) for value in values}
        exact = {entry: word for entry, word in self.words.items() if word in found}
        taken = self.mask(exact)
        for value in found:
            is_exact = self.mask(entry for entry, word in exact.items() if word == value)
            found[value] = is_exact | (found[value] & ~taken)
            taken |= found[value]
        return found

    def substitute(self, changes: Iterable[tuple[np.ndarray, str | None]]) -> "Cells":
        changes = [(chosen, target) for chosen, target in changes if chosen.any()]
        if not changes:
            return self
        numbers = self.numbers.copy()
        words = dict(self.words)
        spellings = dict(self.spellings)
        for chosen, target in changes:
            number = None if target is None else as_number(target)
            numbers[chosen] = np.nan if number is None else number
            for entry in np.flatnonzero(chosen).tolist():
                words.pop(entry, None)
                spellings.pop(entry, None)
                if target and number is None:
                    words[entry] = tidy(target)
        return replace(self, numbers=numbers, words=words, spellings=spellings)

    def with_commas_as_words(self) -> "Cells":
        listed = {entry: text for entry, text in self.spellings.items() if "," in text}
        numbers = np.where(self.mask(listed), np.nan, self.numbers)
        return replace(
            self, numbers=numbers, words=self.words | listed, spellings={}, decimal=".", style=(), has_ticks=True
        )

    def gap_marks(self) -> np.ndarray:
        return self.words_where(lambda word: word.casefold() in GAP_MARKS)

    def dates(self) -> np.ndarray:
        return self.words_where(ISO_DATE.fullmatch)


def _in_single_precision(number: float) -> float:
    """As Stata stores 99.9."""
    if number.is_integer() or not 1e-30 < abs(number) < 1e30:
        return number
    return float(np.float32(number))


def read_cells(column: RawColumn, reading: Reading, *, is_numeric: bool = False) -> Cells:
    """A joined file has its own reading."""
    if column.source:
        with about_joined_file(column.source.name):
            return read_cells(replace(column, source=None), column.source.reading, is_numeric=is_numeric)
    labels = column.metadata.value_labels
    stored = _stored_numbers(column.numbers, labels) if column.numbers is not None else None
    if column.texts is None:
        assert stored is not None
        return stored
    codes, distinct = arrays.entries(column.texts)
    parsed = parse_numbers(distinct, column.name, reading, column.metadata.decimal)
    is_word = np.isnan(parsed.numbers)
    words = _texts(distinct, is_word)
    keeps_spellings = parsed.style and len(distinct) <= _MOST_SPELLINGS
    spellings = _texts(distinct, ~is_word) if keeps_spellings else {}
    numbers = np.append(parsed.numbers, np.nan)
    if stored is not None:
        codes = np.where(codes == len(distinct), stored.codes.astype(np.int64) + len(numbers), codes)
        words |= {entry + len(numbers): word for entry, word in stored.words.items()}
        numbers = np.concatenate([numbers, stored.numbers])
    cells = Cells(codes, numbers, words, spellings=spellings, labels=labels, decimal=parsed.decimal, style=parsed.style)
    is_settled = is_numeric or column.metadata.decimal or not reading.is_guarded
    return cells.with_commas_as_words() if not is_settled and _holds_ticks(cells, reading) else cells


def _holds_ticks(cells: Cells, reading: Reading) -> bool:
    if len(cells.numbers) > _MOST_SPELLINGS:
        return False
    if not any("," in text for text in (cells.words | cells.spellings).values()):
        return False
    texts = map(cells.text, np.flatnonzero(~cells.blank).tolist())
    return are_ticks(texts, decimal_commas_expected=expects_decimal_commas(reading))


def _stored_numbers(values: np.ndarray, labels: dict[str, str]) -> Cells:
    codes, distinct = arrays.entries(arrays.from_numbers(values))
    numbers = np.append(arrays.to_numbers(distinct), np.nan)
    words = dict.fromkeys(np.flatnonzero(np.isinf(numbers)).tolist(), "infinity")
    return Cells(codes, np.where(np.isinf(numbers), np.nan, numbers), words, labels=labels)


def _texts(distinct: pa.Array, chosen: np.ndarray) -> dict[int, str]:
    entries = np.flatnonzero(chosen)
    tidied = (tidy(text or "") for text in arrays.take(distinct, entries).to_pylist())
    return {entry: text for entry, text in zip(entries.tolist(), tidied, strict=True) if text}


def identifiers(column: RawColumn) -> pa.Array:
    """The cells as exact text, for IDs and clusters: 007 is not 7 and a1 is not A1, but 906.0 is 906."""
    forms = []
    if column.texts is not None:
        texts = pc.utf8_trim_whitespace(arrays.unpacked(column.texts))
        if arrays.to_mask(pc.ends_with(texts, ".0")).any():
            texts = pc.replace_substring_regex(texts, r"^(\d+)\.0$", r"\1")
        forms.append(texts)
    if column.numbers is not None:
        known = column.numbers[~np.isnan(column.numbers)]
        numbers = arrays.from_numbers(column.numbers)
        if np.all((known == np.round(known)) & (np.abs(known) < 2**62)):
            numbers = pc.cast(numbers, pa.int64(), safe=False)
        forms.append(pc.cast(numbers, pa.string()))
    return pc.coalesce(*forms)
