"""An exclusion rule's text, resolved against the columns of a file."""

import re
from dataclasses import replace
from functools import cache

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.computing.binding import bound_expression, parsed
from regpipe.data.cleaning.computing.inputs import Dataset
from regpipe.data.entries.cells import ISO_DATE, read_cells
from regpipe.errors import StudyError
from regpipe.names import as_number, fold
from regpipe.study.expressions.functions import is_call
from regpipe.study.expressions.text import backticked
from regpipe.study.expressions.tree import COMPARING, Name, Span, walk
from regpipe.study.rules import (
    COMPARISONS,
    HOLDS,
    ROW_NUMBER,
    Criterion,
    Rule,
    Vocabulary,
    parse_rule,
    with_conditions,
)

_ARITHMETIC = re.compile(r"[\d.]+( ?\* ?[\d.]+| / [\d.]+)+")  # 3 * 60, but not the date 3/4/2024


def read_rule(dataset: Dataset, text: str) -> Criterion:
    """Adds each expression in it to the definitions, under its own text."""
    catalogue = dataset.catalogue

    def is_name(name: str) -> bool:
        return fold(name) == ROW_NUMBER or bool(catalogue.lookup(name))

    @cache
    def is_expression(text: str) -> bool:
        return _names_a_variable(catalogue, text)

    def defined(rule: Rule) -> Rule:
        if _compares_variables(catalogue, rule):
            left = backticked(rule.column) if catalogue.lookup(rule.column) else rule.column
            right = backticked(rule.values[0]) if catalogue.lookup(rule.values[0]) else rule.values[0]
            rule = Rule(f"{left} {rule.operator} {right}", HOLDS)
        if rule.operator == HOLDS or (not is_name(rule.column) and is_expression(rule.column)):
            dataset.definitions.expressions[rule.column] = bound_expression(catalogue, rule.column)
        return rule

    return with_conditions(parse_rule(text, Vocabulary(is_name, is_expression)), defined)


def as_far_as_it_applies(dataset: Dataset, criterion: Criterion) -> Criterion | None:
    """To a second file, which may lack a column. Each side of an `or` stands by itself, as separate rules would."""
    if isinstance(criterion, Rule):
        return criterion if all(map(dataset.can_give, criterion.columns)) else None
    parts = tuple(filter(None, (as_far_as_it_applies(dataset, part) for part in criterion.parts)))
    if criterion.operator == "not":
        return criterion if parts == criterion.parts else None
    is_whole = len(parts) == len(criterion.parts)
    return replace(criterion, parts=parts) if is_whole or (parts and criterion.operator == "or") else None


def _names_a_variable(catalogue: Catalogue, text: str) -> bool:
    """Whether it reads as an expression on some variable. A call is one whatever is wrong with it."""
    if not any(sign in text for sign in "(+-−*/^") or text.count("(") != text.count(")"):
        return False
    try:
        tree = parsed(text)
    except StudyError:
        return is_call(text)
    names = (
        node.name if isinstance(node, Name) else node.first for node in walk(tree) if isinstance(node, Name | Span)
    )
    return is_call(text) or any(map(catalogue.lookup, names))


def _compares_variables(catalogue: Catalogue, rule: Rule) -> bool:
    """As in after < before. After == or !=, a name is an answer unless the column holds only numbers."""
    if rule.operator not in COMPARING:
        return False
    value = rule.values[0]
    if as_number(value) is not None or ISO_DATE.fullmatch(value):
        return False
    if rule.operator in COMPARISONS:
        return bool(catalogue.lookup(value) or _ARITHMETIC.fullmatch(value)) or _names_a_variable(catalogue, value)
    is_variable = bool(catalogue.lookup(value)) or is_call(value)
    return is_variable and _holds_only_numbers(catalogue, rule.column)


def _holds_only_numbers(catalogue: Catalogue, subject: str) -> bool:
    name = catalogue.lookup(subject)
    if name is None:
        return _names_a_variable(catalogue, subject)
    spec = catalogue.spec(name)
    if spec.levels or spec.recode or spec.replace or catalogue.is_id(name):
        return False
    if catalogue.is_made(name):
        return True
    cells = read_cells(catalogue.column(name), catalogue.table.reading)
    return not (cells.labels or (cells.mask(cells.words) & ~cells.gap_marks()).any())
