"""Applying exclusion rules, in order."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cases import Cases
from regpipe.data.catalogue import Catalogue
from regpipe.data.cells import Cells, identifiers
from regpipe.data.records import Exclusion
from regpipe.data.rule_slips import refuse_caught_codes, refuse_impossible_value
from regpipe.data.values import ColumnValues
from regpipe.errors import Problems, Where, refusal
from regpipe.names import as_number, fold, quote
from regpipe.study.rules import COMPARISONS, ROW_NUMBER, Rule, parse_rule
from regpipe.study.schema import SecondFile

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d\S*)?")


@dataclass(frozen=True)
class Applied:
    rule: Rule
    where: Where
    rows: np.ndarray  # those that this rule removed
    left: int
    record: Exclusion


def all_cases(catalogue: Catalogue, problems: Problems) -> Cases:
    ids = None
    with problems.gather("data", "id"):
        if catalogue.study.data.id:
            ids = identifiers(catalogue.column(catalogue.require(catalogue.study.data.id)))
    return Cases(np.arange(catalogue.table.rows), ids)


def apply_rules(
    catalogue: Catalogue, model: str, cases: Cases, problems: Problems, second_file: SecondFile | None = None
) -> tuple[Cases, list[Applied]]:
    """`second_file` is the key that names one. There, a rule on row numbers or a column that it lacks is idle."""
    study, applied = catalogue.study, []
    spec = study.models[model]
    is_other_file = second_file is not None and spec.other_files[second_file] != study.data.path
    if second_file in spec.skip_rows:
        cases = cases.take(~np.isin(cases.rows + 1, spec.skip_rows[second_file]))
    rules: dict[Where, str] = {("exclude", reason): text for reason, text in study.exclude.items()}
    rules |= {("models", model, "exclude", reason): text for reason, text in spec.exclude.items()}
    for where, text in rules.items():
        with problems.gather(*where):
            rule = parse_rule(text, lambda name: bool(catalogue.lookup(name)))
            if is_other_file and not has_column(catalogue, rule.column):
                continue
            hit, unmatched = _evaluate(catalogue, rule, cases, is_other_file)
            record = Exclusion(str(where[-1]), text, int(hit.sum()), unmatched)
            applied.append(Applied(rule, where, cases.rows[hit], len(cases) - record.count, record))
            cases = cases.take(~hit)
    return cases, applied


def has_column(catalogue: Catalogue, name: str) -> bool:
    known = catalogue.lookup(name)
    return known is not None and bool(catalogue.positions(catalogue.spec(known).column or known))


def is_id(catalogue: Catalogue, name: str) -> bool:
    id_column = catalogue.study.data.id
    if not (id_column and has_column(catalogue, id_column) and has_column(catalogue, name)):
        return False
    return catalogue.position(catalogue.require(name)) == catalogue.position(catalogue.require(id_column))


def _evaluate(catalogue: Catalogue, rule: Rule, cases: Cases, is_second: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """The cases that the rule removes, and those of its values that no case has."""
    if fold(rule.column) == ROW_NUMBER and not catalogue.lookup(rule.column):
        numbers = np.array([as_number(value) for value in rule.values], float)
        if np.isnan(numbers).any() or not len(numbers):
            raise refusal("A rule on the row number takes numbers, as in row number in [3, 17].")
        if rule.operator in COMPARISONS:
            return COMPARISONS[rule.operator](cases.rows + 1, numbers[0]), ()
        return _signed(rule, np.isin(cases.rows + 1, numbers)), ()
    name = catalogue.require(rule.column)
    if cases.ids is not None and is_id(catalogue, name) and rule.operator not in COMPARISONS:
        return _by_id(rule, cases)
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
        for value in () if is_second else unmatched:  # the first file has shown that the rule is sound
            refuse_impossible_value(whole, rule, value)
    return _signed(rule, np.any(list(found.values()), axis=0))[cells.codes], tuple(unmatched)


def _signed(rule: Rule, equal: np.ndarray) -> np.ndarray:
    return ~equal if rule.operator in ("!=", "not in") else equal


def _by_id(rule: Rule, cases: Cases) -> tuple[np.ndarray, tuple[str, ...]]:
    assert cases.ids is not None
    if rule.operator == "is missing":
        return ~arrays.to_mask(pc.match_substring_regex(cases.ids, "."))[cases.rows], ()
    wanted = arrays.from_texts(rule.values)
    known = arrays.to_mask(pc.is_in(wanted, cases.ids))
    unmatched = tuple(value for value, is_known in zip(rule.values, known, strict=True) if not is_known)
    return _signed(rule, arrays.to_mask(pc.is_in(cases.ids, wanted))[cases.rows]), unmatched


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
    return cells.mask(i for i, word in cells.words.items() if compare(word.replace("T", " ")[: len(limit)], limit))


def _ordered(column: ColumnValues, cells: Cells, rule: Rule) -> np.ndarray:
    compare, value = COMPARISONS[rule.operator], rule.values[0]
    if ISO_DATE.fullmatch(value):
        dates = (entry for entry, word in cells.words.items() if ISO_DATE.fullmatch(word))
        if (others := ~cells.blank & ~cells.mask(dates)).any():
            raise refusal(f"{quote(column.name)} has {column.examples(others)}. Write dates as 2024-01-31.")
        return _dates_where(cells, compare, value)
    if (number := as_number(value)) is None:
        raise refusal(f"{rule.operator} needs a number such as 2.5 or a date such as 2024-01-31, not {quote(value)}.")
    column.cells = cells
    column.require_numbers()
    refuse_caught_codes(column, rule.operator, number)
    return compare(cells.numbers, number)
