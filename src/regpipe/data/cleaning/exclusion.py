"""Applying exclusion rules, in order."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.disclosure import public_reason, public_rule
from regpipe.data.cleaning.rule_slips import refuse_caught_codes, refuse_impossible_value
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.entries.cells import Cells, identifiers
from regpipe.data.entries.survey_tools import Marked, marked_as_tests
from regpipe.data.records import Exclusion
from regpipe.data.sample.cases import Cases
from regpipe.errors import Problems, Where, refusal
from regpipe.names import as_number, fold, listing, quote
from regpipe.study.rules import COMPARISONS, ROW_NUMBER, Rule, parse_rule
from regpipe.study.schema import SecondFile

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d\S*)?")
TEST_RESPONSES, TEST_RESPONSES_KEY = "Preview, test or spam", ("data", "test_responses")


@dataclass(frozen=True)
class Applied:
    rule: Rule | None  # None for a survey tool's test responses
    where: Where
    rows: np.ndarray  # those that this rule removed
    record: Exclusion


def all_cases(catalogue: Catalogue, problems: Problems) -> Cases:
    ids = None
    with problems.gather("data", "id"):
        if catalogue.study.data.id:
            ids = identifiers(catalogue.column(catalogue.require(catalogue.study.data.id)))
    return Cases(catalogue.table.case_rows, ids)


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
    keeps_tests = study.data.test_responses == "keep" or not catalogue.table.reading.is_guarded
    marks = [] if keeps_tests else list(marked_as_tests(catalogue.table))
    # Tests go first, so that no other reason counts them, unless the study has its own rule for them.
    has_own_rule = any(fold(text).startswith(fold(m.column.name)) for text in study.exclude.values() for m in marks)
    order = list(rules)
    order.insert(len(study.exclude) if has_own_rule else 0, TEST_RESPONSES_KEY)
    for where in order:
        with problems.gather(*where):
            if where == TEST_RESPONSES_KEY:
                done = _test_responses(catalogue, cases, marks)
            else:
                done = _apply(catalogue, where, rules[where], cases, is_other_file)
            if done:
                applied.append(done)
                cases = cases.take(~np.isin(cases.rows, done.rows, kind="table"))
    return cases, applied


def _apply(catalogue: Catalogue, where: Where, text: str, cases: Cases, is_other_file: bool) -> Applied | None:
    rule, reason = parse_rule(text, lambda name: bool(catalogue.lookup(name))), str(where[-1])
    if is_other_file and not catalogue.has_column(rule.column):
        return None
    hit, unmatched = _evaluate(catalogue, rule, cases, is_other_file)
    public = public_reason(catalogue, rule, reason), public_rule(catalogue, rule, text)
    return Applied(rule, where, cases.rows[hit], Exclusion(reason, text, int(hit.sum()), unmatched, *public))


def _check_row_numbers_are_settled(catalogue: Catalogue) -> None:
    """Such a rule may have been written to remove the row of labels, and would now remove a person."""
    if (row := catalogue.table.reading.label_row) and catalogue.study.data.label_row is None:
        raise refusal(
            f"Row {row} of the file seems to hold labels, and that shifts every row number. Under data, set "
            "label_row: true to number the rows from the first case, or label_row: false to count that row as data."
        )


def _test_responses(catalogue: Catalogue, cases: Cases, marks: list[Marked]) -> Applied | None:
    setting = catalogue.study.data.test_responses
    rows = cases.rows[np.any([marked.rows[cases.rows] for marked in marks], axis=0)] if marks else cases.rows[:0]
    if not len(rows):
        return None
    if setting is None and len(rows) > len(cases) / 2:
        raise refusal(
            f"The column {quote(marks[0].column.name)} marks {len(rows):,} of the {len(cases):,} rows as previews, "
            "tests or spam. Under data, set test_responses: exclude if that is right, or test_responses: keep to "
            "analyze them."
        )
    text = f"As marked in {listing([marked.column.name for marked in marks])}"
    record = Exclusion(TEST_RESPONSES, text, len(rows), (), TEST_RESPONSES, text)
    return Applied(None, TEST_RESPONSES_KEY, rows, record)


def _evaluate(catalogue: Catalogue, rule: Rule, cases: Cases, is_second: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """The cases that the rule removes, and those of its values that no case has."""
    if fold(rule.column) == ROW_NUMBER and not catalogue.lookup(rule.column):
        _check_row_numbers_are_settled(catalogue)
        numbers = np.array([as_number(value) for value in rule.values], float)
        if np.isnan(numbers).any() or not len(numbers):
            raise refusal("A rule on the row number takes numbers, as in row number in [3, 17].")
        if rule.operator in COMPARISONS:
            return COMPARISONS[rule.operator](cases.rows + 1, numbers[0]), ()
        return _signed(rule, np.isin(cases.rows + 1, numbers)), ()
    name = catalogue.require(rule.column)
    if cases.ids is not None and catalogue.is_id(name) and rule.operator not in COMPARISONS:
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
