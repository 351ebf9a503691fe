"""Which cases meet an exclusion rule."""

from dataclasses import replace

import numpy as np

from regpipe.data.cleaning.computing.computer import Computer
from regpipe.data.cleaning.guards.rule_slips import refuse_shifted_rows
from regpipe.data.cleaning.matching import Match, by_id, by_value, signed
from regpipe.data.cleaning.public_rules import names_nobody
from regpipe.data.cleaning.repeats import are_repeats
from regpipe.errors import refusal
from regpipe.names import as_number, fold
from regpipe.study.rules import COMPARISONS, HOLDS, ROW_NUMBER, Criterion, Rule


def evaluate(computer: Computer, criterion: Criterion, is_other_file: bool) -> Match:
    if isinstance(criterion, Rule):
        return _condition(computer, criterion, is_other_file)
    parts = [evaluate(computer, part, is_other_file) for part in criterion.parts]
    unmatched = tuple(value for part in parts for value in part.unmatched)
    harmless = frozenset(rule for part in parts for rule in part.harmless)
    if criterion.operator == "not":
        return Match(~parts[0].is_met, unmatched, harmless=harmless)
    combine = np.all if criterion.operator == "and" else np.any
    return Match(combine([part.is_met for part in parts], axis=0), unmatched, harmless=harmless)


def _condition(computer: Computer, rule: Rule, is_other_file: bool) -> Match:
    inputs = computer.inputs
    catalogue = inputs.catalogue
    cases = inputs.cases
    if fold(rule.column) == ROW_NUMBER and not catalogue.lookup(rule.column):
        refuse_shifted_rows(catalogue)
        return Match(_by_row_number(rule, cases.rows + 1))
    names = [
        name if name in computer.dataset.definitions.expressions else catalogue.require(name) for name in rule.columns
    ]
    computer.make(names)
    name = names[0]
    if rule.operator == HOLDS:
        return Match(np.asarray(inputs.made[name].numbers) == 1)
    if rule.operator == "is repeated":
        return Match(are_repeats(inputs, names))
    if cases.ids is not None and catalogue.is_id(name) and rule.operator not in COMPARISONS:
        match = by_id(catalogue, rule, cases.ids)
        return replace(match, is_met=match.is_met[cases.rows])
    column = inputs.uncoded(name)
    match = by_value(catalogue, column, rule, is_second_file=is_other_file)
    if names_nobody(catalogue, rule, match.rows_by_value, len(cases)):
        match = replace(match, harmless=frozenset([rule]))
    is_quantity = column.is_made and not column.cells.words  # of which no row need have a given value
    return replace(match, unmatched=()) if is_quantity else match


def _by_row_number(rule: Rule, row_numbers: np.ndarray) -> np.ndarray:
    listed = np.array([as_number(value) for value in rule.values], float)
    if np.isnan(listed).any() or not len(listed) or rule.operator.endswith("contains"):
        raise refusal("A rule on the row number takes numbers, as in row number in [3, 17].")
    if rule.operator in COMPARISONS:
        return COMPARISONS[rule.operator](row_numbers, listed[0])
    return signed(rule, np.isin(row_numbers, listed))
