"""Exclusion rules and their reasons as they may be handed on, without the names and IDs that they list."""

import re

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.disclosure import WITHHELD, is_plain
from regpipe.data.entries.cells import identifiers
from regpipe.study.rules import COMPARISONS, Rule

_MOST_CLOSED_ANSWERS = 20
_ROWS_EXAMINED = 5000


def is_identifying(catalogue: Catalogue, name: str) -> bool:
    """Whether a column names people or their groups, or has so many values that it could."""
    known = [*catalogue.study.identifying_columns, *catalogue.also_identifying]
    if catalogue.is_id(name) or any(catalogue.is_same_column(other, name) for other in known):
        return True
    values = identifiers(catalogue.column(catalogue.require(name)))[:_ROWS_EXAMINED]
    return arrays.count_distinct(values) > min(_MOST_CLOSED_ANSWERS, len(values) / 2)


def lists_values(catalogue: Catalogue, rule: Rule) -> bool:
    """A limit is part of the method, unless it is a time of day, which may be one person's."""
    if not catalogue.has_column(rule.column):  # a rule on row numbers
        return False
    return ":" in rule.values[0] if rule.operator in COMPARISONS else bool(rule.values)


def public_rule(catalogue: Catalogue, rule: Rule, text: str) -> str:
    return f"{rule.column} {rule.operator} {WITHHELD}" if lists_values(catalogue, rule) else text


def public_reason(catalogue: Catalogue, rule: Rule, reason: str) -> str:
    """Without any name or ID that its rule lists."""
    quoted = [value for value in rule.values if value.lower() in reason.lower()]
    if not (quoted and lists_values(catalogue, rule) and is_identifying(catalogue, rule.column)):
        return reason
    for value in quoted:
        if not is_plain(value) or catalogue.is_id(rule.column):
            reason = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", WITHHELD, reason, flags=re.IGNORECASE)
    return reason
