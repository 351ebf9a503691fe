"""Exclusion rules that can be read, but would quietly remove the wrong rows."""

import re
from difflib import ndiff

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.values import ColumnValues
from regpipe.errors import refusal
from regpipe.names import as_number, fold, listing, matches, number_text, quote
from regpipe.study.rules import COMPARISONS, Rule, holds_a_condition

_LONGEST_ANSWER = 100


def refuse_shifted_rows(catalogue: Catalogue) -> None:
    """A rule on row numbers may have been written to remove the row of labels, and would remove a person."""
    row = catalogue.table.reading.label_row
    if row and catalogue.study.data.label_row is None:
        raise refusal(
            f"Row {row} of the file seems to hold labels, and that shifts every row number. Under data, set "
            "label_row: true to number the rows from the first case, or label_row: false to count that row as data."
        )


def refuse_run_on(rule: Rule, value: str) -> None:
    """For a value that no row has, and that seems to take in what should have followed it."""
    if holds_a_condition(value):
        raise refusal(
            f"No row has {quote(value)} in {quote(rule.column)}. If that joins another condition, check the name of "
            "its column."
        )
    pieces = re.split(r" or | and ", value)
    if rule.operator.endswith("contains") and len(pieces) > 1:
        raise refusal(
            f"No answer to {quote(rule.column)} contains {quote(value)}. For any of several, write {rule.column} "
            f"{rule.operator} [{', '.join(pieces)}]. For all of them, give each a condition of its own."
        )


def refuse_several_ids(rule: Rule, value: str, ids: pa.Array) -> None:
    """For a value that is no ID, but is made of some, as 11, 12 and 1001-1010 are."""
    pieces = re.split(r" (?:or|and|to) | ?[-–,;:] ?| ", value)
    if len(pieces) > 1 and arrays.to_mask(pc.is_in(arrays.from_texts(pieces), ids, skip_nulls=True)).all():
        raise refusal(
            f"No row has the ID {quote(value)}. List each, as in {rule.column} in [{', '.join(pieces)}], or for a "
            f"run of numbers write {rule.column} >= {pieces[0]} and {rule.column} <= {pieces[-1]}."
        )


def refuse_impossible_value(column: ColumnValues, rule: Rule, value: str) -> None:
    """For a value that no row has. It may still be an answer that nobody gave, such as Wave 3 beside Wave 2."""
    cells = column.recoded()
    levels = column.spec.levels or {}
    declared = [*levels, *levels.values(), *(column.recode or ()), *column.cells.labels.values()]
    absent = f"No row has {quote(value)} in {quote(column.name)}"
    if column.recode and column.cells.find(value).any():
        raise refusal(f"{absent} once it is recoded, and that is what a rule sees. Write the recoded value.")
    if matches(value, declared) or cells.blank.all():
        return
    if not column.cells.words and cells.number(value) is None:
        numbers = list(map(number_text, cells.distinct_numbers()[:3]))
        raise refusal(
            f"{absent}, which holds numbers such as {listing(numbers)}. Write the number, with a point for decimals "
            f"and commas within a list. For gaps, write {column.name} is missing."
        )
    answers = {*column.cells.words.values(), *declared}
    if np.isnan(cells.numbers).all() and as_number(value) is not None and len(answers) <= limits.LEVELS:
        examples = listing([quote(answer) for answer in sorted(answers)[:3]])
        raise refusal(f"{absent}, which holds words such as {examples}. Write the answer as the file has it.")
    pieces = re.split(r" or | and |, ?|; ?", value.strip("[]"))
    if all(matches(piece, answers) for piece in pieces):
        sign = "in" if rule.operator in ("==", "in") else "not in"
        raise refusal(f"{absent}. For a list, write {column.name} {sign} [{', '.join(pieces)}]")
    if len(answers) > limits.LEVELS:
        return
    for answer in sorted(answers):
        is_slip = is_misspelling(fold(value), fold(answer)) or _is_shortened(fold(value), fold(answer))
        if is_slip and not matches(answer, rule.values):
            raise refusal(
                f"{absent}. Did you mean {quote(answer)}? "
                "If it is an answer that nobody gave, list it under the variable's levels."
            )


def is_misspelling(typed: str, answer: str) -> bool:
    """The first letter is seldom mistyped, and is what tells Valid from Invalid, or East from West."""
    if not 3 < len(typed) <= _LONGEST_ANSWER or abs(len(typed) - len(answer)) > 2 or re.search(r"\d", typed):
        return False
    if typed[0] != answer[0]:
        return False
    edits = sum(not line.startswith(" ") for line in ndiff(typed, answer))
    return 0 < edits <= 2


def _is_shortened(typed: str, answer: str) -> bool:
    """No for "No, I do not consent", or for N."""
    short, long = sorted([typed, answer], key=len)
    if not long.startswith(short):
        return False
    if len(short) == 1:
        return short.isalpha()
    next_character = long[len(short) : len(short) + 1]
    return not next_character.isalnum()


def refuse_caught_codes(column: ColumnValues, sign: str, limit: float) -> None:
    """age < 18 would take a -99 for a child. A limit past every real value, as in age > 120, is meant for the codes."""
    codes = column.undeclared_codes(is_quantity=True)
    caught = [code for code in codes if COMPARISONS[sign](code, limit)]
    if not caught:
        return
    real = column.cells.numbers[~np.isin(column.cells.numbers, codes)]
    is_among_real_values = (real <= limit).any() and (real >= limit).any()
    is_real_minimum = sign.startswith("<") and limit > 1
    if is_among_real_values or is_real_minimum:
        column.refuse_codes(caught)
