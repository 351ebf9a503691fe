"""Which cases have the answers that a condition names."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.guards.rule_slips import (
    refuse_caught_codes,
    refuse_impossible_value,
    refuse_run_on,
    refuse_several_ids,
)
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.entries.cells import ISO_DATE, Cells
from regpipe.data.entries.dates import SECONDS_A_DAY, parse_dates
from regpipe.data.entries.numbers import as_typed
from regpipe.data.sample.cases import Cases
from regpipe.errors import refusal
from regpipe.names import as_number, fold, quote
from regpipe.study.rules import COMPARISONS, Rule

_NEGATIVE = ("!=", "not in", "not contains", "is not missing")
_OFFSET = r"(:\d\d[^-+]*)[-+]\d\d?:?(\d\d)?$"


@dataclass(frozen=True)
class Match:
    is_met: np.ndarray  # by case
    unmatched: tuple[str, ...] = ()  # the condition's values that no row of the file has
    rows_by_value: dict[str, int] = field(default_factory=dict)  # the cases that have each
    harmless: frozenset[Rule] = frozenset()  # the conditions whose values name nobody


def signed(rule: Rule, is_found: np.ndarray) -> np.ndarray:
    return ~is_found if rule.operator in _NEGATIVE else is_found


def by_value(catalogue: Catalogue, column: ColumnValues, rule: Rule, *, is_second_file: bool) -> Match:
    """In a second file nothing is taken for a slip, as the first has shown that the condition is sound."""
    cells = column.recoded()
    if rule.operator in ("is missing", "is not missing"):
        if cells.gap_marks().any():
            raise refusal(
                f"{quote(column.name)} has {column.examples(cells.gap_marks())}. List it under missing_codes."
            )
        return Match(signed(rule, cells.blank)[cells.codes])
    if rule.operator in COMPARISONS:
        return Match(_ordered(column, cells, rule)[cells.codes])
    find = _containing if rule.operator.endswith("contains") else _equal
    found = {value: find(column, cells, value) for value in rule.values}
    unmatched = [value for value, entries in found.items() if not entries.any()]
    if unmatched:  # an earlier rule may have taken those rows
        everyone = Cases(np.arange(catalogue.table.rows))
        whole = column if column.is_made else ColumnValues(catalogue, column.name, everyone, column.item)
        recoded = whole.recoded()
        unmatched = [value for value in unmatched if not find(whole, recoded, value).any()]
        for value in [] if is_second_file else unmatched:
            if column.is_read_as_today:
                refuse_run_on(rule, value)
            if find is _equal:
                refuse_impossible_value(whole, rule, value)
    is_listed = np.any(list(found.values()), axis=0)
    rows_by_value = {value: column.count(entries) for value, entries in found.items()}
    return Match(signed(rule, is_listed)[cells.codes], tuple(unmatched), rows_by_value)


def by_id(catalogue: Catalogue, rule: Rule, ids: pa.Array) -> Match:
    """For every row of the file."""
    if rule.operator in ("is missing", "is not missing"):
        return Match(signed(rule, ~arrays.matching(ids, ".")))
    if rule.operator.endswith("contains"):
        found = [arrays.to_mask(pc.match_substring(ids, value, ignore_case=True)) for value in rule.values]
        is_found = np.any(found, axis=0)
        known = np.any(found, axis=1)
    else:
        listed = arrays.from_texts(rule.values)
        is_found = arrays.to_mask(pc.is_in(ids, listed))
        known = arrays.to_mask(pc.is_in(listed, ids))
    unmatched = tuple(value for value, is_known in zip(rule.values, known, strict=True) if not is_known)
    for value in unmatched if catalogue.table.reading.is_read_as_today else ():
        refuse_run_on(rule, value)
        refuse_several_ids(rule, value, ids)
    return Match(signed(rule, is_found), unmatched)


def _containing(column: ColumnValues, cells: Cells, value: str) -> np.ndarray:
    """In the answer as the file has it, as it is recoded, or in its label."""
    piece = fold(value)
    if not piece:
        raise refusal("Every answer contains an empty text. Say what it should contain, or use is missing.")
    found = np.zeros(len(cells.numbers), bool)
    for version in [cells, column.cells] if column.recode else [cells]:
        found |= version.mask(entry for entry in version.filled() if piece in fold(version.text(entry)))
    for code, label in (cells.labels | (column.spec.levels or {})).items():
        if piece in fold(label):
            found |= cells.find(code)
    return found & ~cells.blank


def _equal(column: ColumnValues, cells: Cells, value: str) -> np.ndarray:
    """A value may be written as the answer in the file, as its recoded value, or as the label of its level."""
    found = cells.find(value)
    if ISO_DATE.fullmatch(value):  # a day stands for every time on it
        found |= _dates_where(_with_iso_dates(column, cells), operator.eq, value)
    if as_number(value) is None or np.isnan(cells.numbers).all():
        found |= column.cells.find(value)
    for code, label in (column.spec.levels or {}).items():
        if fold(label) == fold(value):
            found |= cells.find(code)
    return found & ~cells.blank


def _with_iso_dates(column: ColumnValues, cells: Cells) -> Cells:
    """Each date as 2024-01-31 14:05:00, by the clock on which it was written."""
    if not column.is_read_as_today or cells.dates().sum() == len(cells.words):
        return cells
    local = pc.replace_substring_regex(cells.word_array(), _OFFSET, r"\1")
    days = parse_dates(local, column.spec.dates, column.name)
    entries = np.flatnonzero(~np.isnan(days) & ~cells.dates())
    times = np.round(days[entries] * SECONDS_A_DAY).astype("datetime64[s]").astype(str)
    return replace(cells, words=cells.words | dict(zip(entries.tolist(), times.tolist(), strict=True)))


def _dates_where(cells: Cells, compare: Callable[[str, str], bool], date: str) -> np.ndarray:
    """Each cell is cut to the precision of the date."""
    limit = date.replace("T", " ")
    return cells.words_where(lambda word: compare(word.replace("T", " ")[: len(limit)], limit))


def _ordered(column: ColumnValues, cells: Cells, rule: Rule) -> np.ndarray:
    compare = COMPARISONS[rule.operator]
    value = rule.values[0]
    if ISO_DATE.fullmatch(value):
        cells = _with_iso_dates(column, cells)
        is_no_date = ~cells.blank & ~cells.dates()
        if is_no_date.any():
            raise refusal(f"{quote(column.name)} has {column.examples(is_no_date)}. Write dates as 2024-01-31.")
        return _dates_where(cells, compare, value)
    number = as_number(value)
    if number is None:
        raise refusal(f"{rule.operator} needs a number such as 2.5 or a date such as 2024-01-31, not {quote(value)}.")
    column.cells = cells
    column.require_numbers()
    refuse_caught_codes(column, rule.operator, number)
    return compare(as_typed(cells.numbers) if column.is_read_as_today else cells.numbers, number)
