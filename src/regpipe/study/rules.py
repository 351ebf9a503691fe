"""The grammar of exclusion rules. Nothing in a rule is evaluated as code."""

import csv
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from regpipe.errors import refusal
from regpipe.names import quote, tidy

ROW_NUMBER = "row number"
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPERATOR = re.compile(r"==|!=|<=|>=|<|>|\snot in\b|\sin\b|\sis missing$", re.IGNORECASE)
_GRAMMAR = (
    "A rule is a column, then == != < <= > or >= and a value, in or not in and a list in brackets, or is missing."
)


@dataclass(frozen=True)
class Rule:
    column: str
    operator: str
    values: tuple[str, ...]


def parse_rule(text: str, is_column: Callable[[str], bool]) -> Rule:
    """Splits at the first operator that follows a column, as a column's name may itself hold "in" or "<"."""
    text = tidy(text)
    rules = [
        Rule(_unquote(text[: found.start()]), operator, values)
        for found in _OPERATOR.finditer(text)
        if (values := _values(operator := found[0].strip().lower(), text[found.end() :].strip())) is not None
    ]
    if not rules:
        raise refusal(f"The rule {quote(text)} cannot be read. {_GRAMMAR}")
    rule = next((rule for rule in rules if is_column(rule.column)), rules[0])
    if len(rule.values) == 1 and re.search(r"(\s(and|or)\s|[&|]).*(==|!=|<|>)", rule.values[0], re.IGNORECASE):
        raise refusal(f"The rule {quote(text)} joins two conditions. Give each a rule and a reason of its own.")
    return rule


def _values(operator: str, text: str) -> tuple[str, ...] | None:
    if operator == "is missing":
        return ()
    if operator not in ("in", "not in"):
        return (_unquote(text),) if text else None
    if not re.fullmatch(r"\[.+\]", text):
        return None
    mark = "'" if text[1:].lstrip().startswith("'") else '"'
    items = next(csv.reader([text[1:-1]], skipinitialspace=True, quotechar=mark))
    return tuple(_unquote(item) for item in items if item.strip()) or None


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”", "‘’", "``") else text
