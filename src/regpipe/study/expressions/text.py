"""From a tree back to text that gives the same tree."""

import re

from regpipe.names import number_text
from regpipe.study.expressions.tree import (
    COMPARING,
    Call,
    Check,
    Expression,
    Missing,
    Name,
    Number,
    Operation,
    Prefix,
    Span,
    Text,
)

_LOOSEST_FIRST = (("or", "and"), ("not",), COMPARING, ("+", "-"), ("*", "/"), ("minus",), ("^",))
RANKS = {operator: rank for rank, operators in enumerate(_LOOSEST_FIRST) for operator in operators}
_WHOLE = len(_LOOSEST_FIRST)  # the rank of what never needs brackets
_WORDS = ("and", "or", "not", "to", "in", "is", "contains", "does")
_QUOTES = (('"', '"'), ("'", "'"), ("“", "”"), ("‘", "’"))
_PLAIN_VALUE = re.compile(r"-?[0-9]+(\.[0-9]+)?|[0-9]{4}-[0-9]{2}-[0-9]{2}")


def backticked(name: str) -> str:
    """Only where it must be."""
    is_plain = re.fullmatch(r"[^\W\d²³]([^\W²³]|\.)*", name) and name.lower() not in _WORDS
    return name if is_plain else f"`{name.replace('`', '``')}`"


def as_text(node: Expression) -> str:
    def within(child: Expression, least_rank: int) -> str:
        text = as_text(child)
        return text if _rank(child) >= least_rank else f"({text})"

    match node:
        case Number(value):
            return number_text(value)
        case Text(value):
            return _quoted(value)
        case Name(name):
            return backticked(name)
        case Missing():
            return "missing"
        case Span(first, last):
            return f"{backticked(first)} to {backticked(last)}"
        case Call(function, arguments, at_least):
            pieces = [as_text(argument) for argument in arguments]
            if at_least is not None:
                pieces.append(f"at_least = {at_least}")
            return f"{function}({', '.join(pieces)})"
        case Prefix(operator, operand):
            return ("not " if operator == "not" else "-") + within(operand, _rank(node))
        case Operation(("^",), (base, exponent)):
            return f"{within(base, _WHOLE)}^{within(exponent, RANKS['minus'])}"
        case Operation(operators, operands):
            first, *others = (within(operand, _rank(node) + 1) for operand in operands)
            return first + "".join(f" {operator} {other}" for operator, other in zip(operators, others, strict=True))
        case Check(subject, "has", (option,)):
            return f"has({as_text(subject)}, {_value(option)})"
    return f"{within(node.subject, _rank(node) + 1)} {node.operator}{_values(node)}"


def _rank(node: Expression) -> int:
    match node:
        case Operation():
            return RANKS[node.operators[0]]
        case Prefix():
            return RANKS["not" if node.operator == "not" else "minus"]
        case Check() if node.operator != "has":
            return RANKS["=="]
    return _WHOLE


def _values(check: Check) -> str:
    if not check.values:
        return ""
    listed = ", ".join(map(_value, check.values))
    return f" [{listed}]" if len(check.values) > 1 or check.operator in ("in", "not in") else f" {listed}"


def _value(value: str) -> str:
    return value if _PLAIN_VALUE.fullmatch(value) and not re.match(r"-?0\d", value) else _quoted(value)


def _quoted(words: str) -> str:
    opening, closing = next((marks for marks in _QUOTES if marks[1] not in words), _QUOTES[0])
    return f"{opening}{words}{closing}"
