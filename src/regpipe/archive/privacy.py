"""Rewriting a study so that it names nobody."""

import re

import numpy as np

from regpipe.data.catalogue import Catalogue
from regpipe.data.exclusion import Applied, is_id
from regpipe.names import as_number
from regpipe.study.rules import COMPARISONS, ROW_NUMBER

_FEW_ROWS = 5  # a value that so few rows have may be a name or an address


def names_people(catalogue: Catalogue, applied: Applied) -> bool:
    rule = applied.rule
    if not catalogue.lookup(rule.column):
        return False
    if is_id(catalogue, rule.column):
        return True
    personal = [value for value in rule.values if as_number(value) is None or len(value) > 4]
    if rule.operator in COMPARISONS or not personal:
        return False
    matching = len(applied.rows) if rule.operator in ("==", "in") else applied.left
    return matching <= _FEW_ROWS * len(rule.values) or any("@" in value for value in personal) or len(personal) > 10


def public_rule(catalogue: Catalogue, applied: Applied) -> str:
    """The rule as written, or by row numbers where its values could identify someone."""
    if not names_people(catalogue, applied):
        return applied.record.rule or ""
    rows = ", ".join(map(str, np.add(applied.rows, 1).tolist()))
    return f"{ROW_NUMBER} in [{rows}]" if rows else f"{ROW_NUMBER} < 1"


def public_reason(catalogue: Catalogue, applied: Applied, taken: set[str]) -> str:
    """The reason without any ID that its rule lists, and distinct from those taken."""
    reason = applied.record.reason
    for value in applied.rule.values if names_people(catalogue, applied) else ():
        reason = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "a case", reason)
    while reason in taken:
        reason += " (another)"
    return reason
