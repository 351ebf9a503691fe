"""An expression as a journal would set it. It is plain text, so that it means the same in a CSV file."""

import re
from collections.abc import Callable, Mapping

from regpipe.data.cleaning.disclosure import WITHHELD
from regpipe.names import as_number
from regpipe.report import numbers
from regpipe.report.labels import superscript
from regpipe.study.expressions.functions import constant
from regpipe.study.expressions.text import RANKS
from regpipe.study.expressions.tree import (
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

_SIGNS = {"-": "−", "*": "×", "==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "not contains": "does not contain"}
_FUNCTIONS = {"log": "ln", "sqrt": "√"}
# A label that could be read as part of the formula.
_CONFUSING = re.compile(r"^[\d\W]|[()\[\]{}+*/^=<>|,×−]| -|- |\b(?:and|or|not|to|in|is)\b")
_DATE = re.compile(r"\d{4}-\d{2}-\d{2}")


class Formulas:
    """`levels` has the label of each code, by variable."""

    def __init__(self, label: Callable[[str], str], levels: Mapping[str, Mapping[str, str]]) -> None:
        self._label = label
        self._levels = levels

    def __call__(self, node: Expression) -> str:
        match node:
            case Number(value):
                return numbers.stated(value, commas=False)
            case Text(words):
                return _quoted(words)
            case Missing():
                return "missing"
            case Name(name):
                label = self._label(name)
                return f"[{label}]" if _CONFUSING.search(label) else label
            case Span(first, last):
                return f"{self(Name(first))} to {self(Name(last))}"
            case Call("abs", (argument,)):
                return f"|{self(argument)}|"
            case Call(_, arguments, at_least):
                pieces = list(map(self, arguments))
                if at_least:
                    pieces.append(f"at least {at_least}")
                return f"{function_name(node)}({', '.join(pieces)})"
            case Prefix(operator, operand):
                return ("not " if operator == "not" else "−") + self._enclosed(operand)
            case Operation(("^",), (base, exponent)):
                return self._power(base, exponent)
            case Operation():
                return self._operation(node)
        return self._check(node)

    def in_prose(self, node: Expression) -> str:
        """Where words stand on either side, and no signs."""
        return self._label(node.name) if isinstance(node, Name) else self._enclosed(node)

    def answer(self, subject: Expression, value: str) -> str:
        """A code is followed by its label."""
        number = as_number(value)
        text = _quoted(value) if number is None else value.replace("-", "−")
        labels = self._levels.get(subject.name, {}) if isinstance(subject, Name) else {}
        return f"{text} ({labels[value]})" if value in labels else text

    def _enclosed(self, node: Expression) -> str:
        return f"({self(node)})" if _has_signs(node) and constant(node) is None else self(node)

    def _power(self, base: Expression, exponent: Expression) -> str:
        text = self(base)
        is_several_words = isinstance(base, Name) and " " in text and not text.endswith("]")
        if _has_signs(base) or is_several_words:
            text = f"({text})"
        power = constant(exponent)
        if power is not None and power.is_integer():
            return text + superscript(int(power))
        return f"{text}^{self._enclosed(exponent)}"

    def _operation(self, node: Operation) -> str:
        first, *others = (self._operand(operand, RANKS[node.operators[0]]) for operand in node.operands)
        pairs = zip(node.operators, others, strict=True)
        return first + "".join(f" {_SIGNS.get(operator, operator)} {operand}" for operator, operand in pairs)

    def _operand(self, node: Expression, rank: int) -> str:
        """In brackets unless it binds more tightly than that."""
        match node:
            case Operation():
                is_tighter = RANKS[node.operators[0]] > rank
            case Prefix("-", _):
                is_tighter = rank <= RANKS["=="]
            case Check() | Prefix("not", _) if _has_signs(node):
                is_tighter = rank < RANKS["=="]
            case _:
                is_tighter = True
        return self(node) if is_tighter else f"({self(node)})"

    def _check(self, node: Check) -> str:
        values = ", ".join(self.answer(node.subject, value) for value in node.values)
        if node.operator == "has":
            return f"has({self(node.subject)}, {values})"
        if len(node.values) > 1 or node.operator in ("in", "not in"):
            values = f"{{{values}}}"
        subject = self._operand(node.subject, RANKS["=="])
        return f"{subject} {_SIGNS.get(node.operator, node.operator)} {values}".rstrip()


def function_name(call: Call) -> str:
    return _FUNCTIONS.get(call.function, call.function)


def _has_signs(node: Expression) -> bool:
    return isinstance(node, Operation | Prefix) or (isinstance(node, Check) and node.operator != "has")


def _quoted(words: str) -> str:
    return words if words == WITHHELD or _DATE.fullmatch(words) else f"“{words}”"
