"""Exclusion rules and their reasons as they may be handed on, without the names and IDs that they list."""

import re
from collections.abc import Collection, Iterable, Mapping

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.disclosure import WITHHELD, is_of_the_most, is_plain
from regpipe.data.entries.cells import identifiers
from regpipe.data.records import Computation
from regpipe.names import fold
from regpipe.study.expressions.text import as_text
from regpipe.study.rules import COMPARISONS, HOLDS, ROW_NUMBER, Criterion, Rule, conditions_of, criterion_text

_MOST_CLOSED_ANSWERS = 20
_ROWS_EXAMINED = 5000


def names_people(catalogue: Catalogue, name: str) -> bool:
    """Or their groups, as the study itself says."""
    known = [*catalogue.study.identifying_columns, *catalogue.also_identifying]
    return catalogue.is_id(name) or any(other == name or catalogue.is_same_column(other, name) for other in known)


def is_identifying(catalogue: Catalogue, name: str) -> bool:
    """Whether a variable names people, or has so many values that it could. A computed one may pass any on."""
    if names_people(catalogue, name) or not catalogue.has_column(name):
        return True
    values = identifiers(catalogue.column(catalogue.require(name)))[:_ROWS_EXAMINED]
    return arrays.count_distinct(values) > min(_MOST_CLOSED_ANSWERS, len(values) / 2)


def lists_values(catalogue: Catalogue, rule: Rule) -> bool:
    """A limit is part of the method, unless it is a time of day, which may be one person's."""
    if rule.operator in COMPARISONS:
        return ":" in rule.values[0]
    if catalogue.has_column(rule.column) or names_people(catalogue, rule.column):
        return bool(rule.values)
    is_row_number = fold(rule.column) == ROW_NUMBER
    return not is_row_number and not all(map(is_plain, rule.values))


def names_nobody(catalogue: Catalogue, rule: Rule, rows_by_value: Mapping[str, int], rows: int) -> bool:
    """Whether each of its values is that of most rows, or is a plain answer to a closed question."""
    if not rows_by_value or names_people(catalogue, rule.column):
        return False
    rare = [value for value, count in rows_by_value.items() if not is_of_the_most(count, rows)]
    return not rare or (all(map(is_plain, rare)) and not is_identifying(catalogue, rule.column))


def public_rule(
    catalogue: Catalogue,
    criterion: Criterion,
    text: str,
    computations: Mapping[str, Computation],
    harmless: Collection[Rule],
) -> str:
    """`computations` are those of the rule, of which an expression within it has one."""

    def subject(rule: Rule) -> str:
        if rule.also:
            return f"[{', '.join(rule.columns)}]"
        is_inline = rule.column in computations and not catalogue.lookup(rule.column)
        return as_text(computations[rule.column].public) if is_inline else rule.column

    def condition(rule: Rule) -> str:
        if rule.operator == HOLDS:
            return subject(rule)
        if lists_values(catalogue, rule) and rule not in harmless:
            return f"{subject(rule)} {rule.operator} {WITHHELD}"
        is_list = len(rule.values) > 1 or rule.operator in ("in", "not in")
        values = f"[{', '.join(rule.values)}]" if is_list else "".join(rule.values)
        return f"{subject(rule)} {rule.operator} {values}".strip()

    public = criterion_text(criterion, condition)
    return public if WITHHELD in public else text


def public_reason(catalogue: Catalogue, criterion: Criterion, reason: str, withheld: Iterable[str]) -> str:
    """Without any name or ID that its rule lists. `withheld` are those that its expressions list."""
    values = list(withheld)
    for rule in conditions_of(criterion):
        quoted = [value for value in rule.values if value.lower() in reason.lower()]
        if quoted and lists_values(catalogue, rule) and is_identifying(catalogue, rule.column):
            values += [value for value in quoted if not is_plain(value) or catalogue.is_id(rule.column)]
    for value in values:
        reason = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", WITHHELD, reason, flags=re.IGNORECASE)
    return reason
