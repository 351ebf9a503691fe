"""The grammar of exclusion rules. Nothing in a rule is evaluated as code."""

import csv
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from regpipe.errors import refusal
from regpipe.names import fold, quote, tidy

ROW_NUMBER = "row number"
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPERATOR = re.compile(r"==|!=|<=|>=|<|>|\snot in\b|\sin\b|\sis missing$", re.IGNORECASE)
_CONDITION = re.compile(r"==|!=|<=|>=|<|>|=|\snot in\b|\sin(?= ?\[)|\sis missing\b", re.IGNORECASE)
_JOINER = re.compile(r"\s(?:and|or)\s|&&?|\|\|?", re.IGNORECASE)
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
    _refuse_joined(text, lambda name: fold(name) == ROW_NUMBER or is_column(name))
    rules = []
    for found in _OPERATOR.finditer(text):
        sign = found[0].strip().lower()
        values = _values(sign, text[found.end() :].strip())
        if values is not None:
            rules.append(Rule(_unquote(text[: found.start()]), sign, values))
    if not rules:
        raise refusal(f"The rule {quote(text)} cannot be read. {_GRAMMAR}")
    return next((rule for rule in rules if is_column(rule.column)), rules[0])


def _refuse_joined(text: str, is_column: Callable[[str], bool]) -> None:
    """A joining word may also be part of a name or an answer, as in Yorkshire and Humber."""
    first = next((found for found in _CONDITION.finditer(text) if is_column(_name_before(found))), None)
    if first is None or re.fullmatch(r""" *("[^"]*"|'[^']*')""", text[first.end() :]):
        return
    joiners = {
        joiner[0].strip().lower()
        for joiner in _JOINER.finditer(text, first.end())
        if _starts_a_condition(text[joiner.end() :], is_column)
    }
    if joiners and joiners <= {"or", "|", "||"}:
        raise refusal(f"The rule {quote(text)} joins two conditions. Give each a rule and a reason of its own.")
    if joiners:
        raise refusal(
            f"The rule {quote(text)} joins two conditions, and a rule takes one. Do not split it: separate rules would "
            "exclude every row that meets either. Add a column to the data that marks the rows that meet both, or list "
            "their IDs or row numbers, as in row number in [3, 17]."
        )


def _starts_a_condition(text: str, is_column: Callable[[str], bool]) -> bool:
    for found in _CONDITION.finditer(text):
        is_symbol = found[0].strip()[0] in "=!<>"
        if is_symbol or is_column(_name_before(found)):
            return True
    return False


def _name_before(sign: re.Match[str]) -> str:
    return _unquote(sign.string[: sign.start()].lstrip("( "))


def _values(sign: str, text: str) -> tuple[str, ...] | None:
    """None where the text is not what this operator takes."""
    if sign == "is missing":
        return ()
    if sign not in ("in", "not in"):
        return (_unquote(text),) if text else None
    if not re.fullmatch(r"\[.+\]", text):
        return None
    mark = "'" if text[1:].lstrip().startswith("'") else '"'
    items = next(csv.reader([text[1:-1]], skipinitialspace=True, quotechar=mark))
    return tuple(_unquote(item) for item in items if item.strip()) or None


def _unquote(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”", "‘’", "``")
    return text[1:-1] if is_quoted else text
