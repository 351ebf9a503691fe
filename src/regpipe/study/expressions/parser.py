"""From the text of an expression to its tree."""

import math
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from regpipe import limits
from regpipe.errors import refusal
from regpipe.names import quote, tidy
from regpipe.study.expressions.functions import checked_call, constant
from regpipe.study.expressions.tree import Check, Expression, Name, Number, Operation, Prefix, Span, Text, depth
from regpipe.study.rules import MIXED_JOINERS, SPELLINGS

# Each as R, SPSS or a word processor may write it.
_SPELLINGS = SPELLINGS | {
    "−": "-",
    "–": "-",
    "×": "*",
    "÷": "/",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "&": "and",
    "&&": "and",
    "|": "or",
    "||": "or",
}
_HINTS = {
    ",": "Write decimals with a point. A comma only separates what a function takes.",
    ";": "Separate what a function takes with commas.",
    ":": "For a span of columns, write q1 to q5 inside a function.",
    ")": "Check the brackets, and what should come before this one.",
    "%": "For a list, write x in [1, 2]. For a percentage, divide by 100.",
    **dict.fromkeys("`\"'“‘", "Close what this mark opens."),
}
_NAME_HINT = "Check for a missing sign. A name with spaces or signs goes between backticks, as in `Score after`."


def parse(text: str) -> Expression:
    text = tidy(text)
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise refusal(f"An expression is longer than the limit of {limits.EXPRESSION_CHARACTERS:,} characters.")
    try:
        tree: Any = _parser().parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise refusal(_fault(text, error)) from None
    if depth(tree) > limits.EXPRESSION_DEPTH:
        raise refusal(f"An expression is nested more than {limits.EXPRESSION_DEPTH} deep. Name some of its parts.")
    return tree


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", transformer=_Builder())


def _fault(text: str, error: UnexpectedCharacters | UnexpectedToken) -> str:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        if text.count("(") > text.count(")"):
            return f"{quote(text)} lacks a closing bracket. Add it, and keep each expression on a line of its own."
        return f"{quote(text)} ends too soon. Complete it."
    rest = text[error.pos_in_stream :]
    return f"{quote(text)} cannot be read from {quote(rest[:30])} on. {_HINTS.get(rest[:1], _NAME_HINT)}"


def _spelt(operator: str) -> str:
    return _SPELLINGS.get(operator.lower(), operator.lower())


@v_args(inline=True)
class _Builder(Transformer[Token, Expression]):
    """Each method builds the rule of the grammar that is named after it."""

    def chained(self, *pieces: Any) -> Expression:
        if len(pieces) == 1:
            return pieces[0]
        return Operation(operators=tuple(map(_spelt, pieces[1::2])), operands=pieces[::2])

    def joined(self, *pieces: Any) -> Expression:
        if len(set(map(_spelt, pieces[1::2]))) > 1:
            raise refusal(MIXED_JOINERS)
        if len(pieces) > 1 and any(constant(operand) is not None for operand in pieces[::2]):
            raise refusal('Each side of "and" or "or" must be a whole test. For a list, write x in [1, 2].')
        return self.chained(*pieces)

    def compared(self, *pieces: Any) -> Expression:
        if len(pieces) > 3:
            raise refusal("Make one comparison at a time, as in age >= 18 and age <= 30.")
        return self.chained(*pieces)

    def checked(self, subject: Expression, operator: str, *values: str) -> Expression:
        return Check(subject, _spelt(operator), values)

    def negated(self, operand: Expression) -> Expression:
        return Prefix("not", operand)

    def with_sign(self, sign: str, operand: Expression) -> Expression:
        return operand if sign == "+" else Prefix("-", operand)

    def raised(self, base: Expression, exponent: Expression) -> Expression:
        return Operation(("^",), (base, exponent))

    def squared(self, base: Expression, superscript: str) -> Expression:
        return self.raised(base, Number(2.0 if superscript == "²" else 3.0))

    def number(self, digits: str) -> Expression:
        if math.isinf(float(digits)):
            raise refusal(f"{quote(digits)} is too large a number.")
        return Number(float(digits))

    def text(self, token: Token) -> Expression:
        return Text(self.value(token))

    def value(self, *tokens: Token) -> str:
        if tokens[0].type == "TEXT":
            return tokens[0][1:-1].strip()
        return "".join(_spelt(token) if token.type == "SIGN" else token for token in tokens)

    def name(self, token: Token) -> Expression:
        return Name(token[1:-1].replace("``", "`").strip() if token.type == "BACKTICKED" else str(token))

    def span(self, first: Name, last: Name) -> Expression:
        return Span(first.name, last.name)

    def call(self, function: str, *arguments: Expression) -> Expression:
        return checked_call(str(function), arguments)
