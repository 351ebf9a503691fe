"""An expression's tests of words, labels, ticks and dates."""

from dataclasses import dataclass

import numpy as np

from regpipe.data import arrays
from regpipe.data.cleaning import matching
from regpipe.data.cleaning.categories import refuse_gap_marks
from regpipe.data.cleaning.computing.inputs import Inputs
from regpipe.data.cleaning.computing.ticks import ticked
from regpipe.data.cleaning.disclosure import could_be_a_write_in, is_of_the_most, is_plain
from regpipe.data.cleaning.public_rules import names_people
from regpipe.errors import refusal
from regpipe.names import near_match, quote
from regpipe.study.expressions.tree import Check
from regpipe.study.rules import COMPARISONS, Rule


@dataclass(frozen=True)
class Checked:
    values: np.ndarray  # 1, 0 or NaN for each case
    withheld: set[str]  # those of the check's values that could identify someone
    unmatched: tuple[str, ...]  # those that nobody gave


def checked_words(inputs: Inputs, name: str, check: Check) -> Checked:
    if check.operator == "has":
        result = ticked(inputs, name, check.values[0])
        ticks = int(np.count_nonzero(result == 1))
        withheld = _withheld(inputs, name, {check.values[0]: ticks}, options=[])
        return Checked(result, withheld, () if ticks else check.values)
    rule = Rule(name, check.operator, check.values)
    catalogue = inputs.catalogue
    cases = inputs.cases
    if cases.ids is not None and catalogue.is_id(name) and rule.operator not in COMPARISONS:
        match = matching.by_id(catalogue, rule, cases.ids)
        by_row = np.where(arrays.matching(cases.ids, "."), match.is_met, np.nan)
        return Checked(by_row[cases.rows], set(check.values), match.unmatched)
    column = inputs.uncoded(name, inputs.dataset.item_named(name))
    cleaned = inputs.with_its_recode(column)
    cleaned.apply_range()
    if not cleaned.spec.levels:
        refuse_gap_marks(cleaned)
    match = matching.by_value(catalogue, column, rule, is_second_file=inputs.dataset.is_second_file)
    if check.must_match and match.unmatched and not inputs.dataset.is_second_file:
        word = check.values[0]
        hint = near_match(word, [other.name for other in catalogue.table.columns]) or " Put an answer in quotes."
        raise refusal(f"{quote(word)} is neither a column nor an answer to {quote(name)}.{hint}")
    withheld = _withheld(inputs, name, match.rows_by_value, column.stated_answers())
    if rule.operator in COMPARISONS:
        withheld = {value for value in check.values if ":" in value}  # a time of day may be one person's
    is_blank = cleaned.cells.blank[cleaned.cells.codes]
    return Checked(np.where(is_blank, np.nan, match.is_met), withheld, match.unmatched)


def _withheld(inputs: Inputs, name: str, rows_by_value: dict[str, int], options: list[str]) -> set[str]:
    if names_people(inputs.catalogue, name):
        return set(rows_by_value)
    counts = rows_by_value.items()
    if inputs.log.is_for_a_rule:
        return {value for value, rows in counts if not (is_plain(value) or is_of_the_most(rows, len(inputs.cases)))}
    return {value for value, rows in counts if could_be_a_write_in(value, rows, options)}
