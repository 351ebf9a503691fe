"""Which cases meet the condition of an exclusion rule."""

import operator
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.guards.rule_slips import refuse_caught_codes, refuse_impossible_value, refuse_shifted_rows
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.entries.cells import ISO_DATE, Cells
from regpipe.data.sample.cases import Cases
from regpipe.errors import refusal
from regpipe.names import as_number, fold, quote
from regpipe.study.rules import COMPARISONS, ROW_NUMBER, Rule


def evaluate(catalogue: Catalogue, rule: Rule, cases: Cases, is_other_file: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """The cases that the rule removes, and those of its values that no row has."""
    if fold(rule.column) == ROW_NUMBER and not catalogue.lookup(rule.column):
        refuse_shifted_rows(catalogue)
        return _by_row_number(rule, cases.rows + 1), ()
    name = catalogue.require(rule.column)
    if cases.ids is not None and catalogue.is_id(name) and rule.operator not in COMPARISONS:
        is_met, unknown_ids = _by_id(rule, cases.ids)
        return is_met[cases.rows], unknown_ids
    column = ColumnValues(catalogue, name, cases)
    cells = column.recoded()
    if rule.operator == "is missing":
        if cells.gap_marks().any():
            raise refusal(f"{quote(name)} has {column.examples(cells.gap_marks())}. List it under missing_codes.")
        return cells.blank[cells.codes], ()
    if rule.operator in COMPARISONS:
        return _ordered(column, cells, rule)[cells.codes], ()
    found = {value: _equal(column, cells, value) for value in rule.values}
    unmatched = [value for value, entries in found.items() if not entries.any()]
    if unmatched:  # an earlier rule may have taken those rows
        whole = ColumnValues(catalogue, name, Cases(np.arange(catalogue.table.rows)))
        recoded = whole.recoded()
        unmatched = [value for value in unmatched if not _equal(whole, recoded, value).any()]
        if not is_other_file:  # there, the first file has shown that the rule is sound
            for value in unmatched:
                refuse_impossible_value(whole, rule, value)
    is_listed = np.any(list(found.values()), axis=0)
    return _signed(rule, is_listed)[cells.codes], tuple(unmatched)


def _signed(rule: Rule, is_listed: np.ndarray) -> np.ndarray:
    return ~is_listed if rule.operator in ("!=", "not in") else is_listed


def _by_row_number(rule: Rule, row_numbers: np.ndarray) -> np.ndarray:
    listed = np.array([as_number(value) for value in rule.values], float)
    if np.isnan(listed).any() or not len(listed):
        raise refusal("A rule on the row number takes numbers, as in row number in [3, 17].")
    if rule.operator in COMPARISONS:
        return COMPARISONS[rule.operator](row_numbers, listed[0])
    return _signed(rule, np.isin(row_numbers, listed))


def _by_id(rule: Rule, ids: pa.Array) -> tuple[np.ndarray, tuple[str, ...]]:
    if rule.operator == "is missing":
        return ~arrays.matching(ids, "."), ()
    listed = arrays.from_texts(rule.values)
    known = arrays.to_mask(pc.is_in(listed, ids))
    unmatched = tuple(value for value, is_known in zip(rule.values, known, strict=True) if not is_known)
    return _signed(rule, arrays.to_mask(pc.is_in(ids, listed))), unmatched


def _equal(column: ColumnValues, cells: Cells, value: str) -> np.ndarray:
    """A value may be written as the answer in the file, as its recoded value, or as the label of its level."""
    found = cells.find(value)
    if ISO_DATE.fullmatch(value):  # a day stands for every time on it
        found |= _dates_where(cells, operator.eq, value)
    if as_number(value) is None or np.isnan(cells.numbers).all():
        found |= column.cells.find(value)
    for code, label in (column.spec.levels or {}).items():
        if fold(label) == fold(value):
            found |= cells.find(code)
    return found & ~cells.blank


def _dates_where(cells: Cells, compare: Callable[[str, str], bool], date: str) -> np.ndarray:
    """Each cell is cut to the precision of the date."""
    limit = date.replace("T", " ")
    return cells.words_where(lambda word: compare(word.replace("T", " ")[: len(limit)], limit))


def _ordered(column: ColumnValues, cells: Cells, rule: Rule) -> np.ndarray:
    compare = COMPARISONS[rule.operator]
    value = rule.values[0]
    if ISO_DATE.fullmatch(value):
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
    return compare(cells.numbers, number)
