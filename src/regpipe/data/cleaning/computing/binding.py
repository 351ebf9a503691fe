"""An expression's names, resolved against the columns of a file."""

from dataclasses import replace

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.cell_references import filled_in
from regpipe.data.cleaning.spans import span
from regpipe.errors import Problems, StudyError, refusal
from regpipe.names import fold, number_text, quote, tidy
from regpipe.study.expressions.functions import constant
from regpipe.study.expressions.tree import (
    COMPARING,
    Call,
    Check,
    Expression,
    Missing,
    Name,
    Operation,
    Span,
    Text,
    with_children,
    written_out,
)

_WORDS_FOR_MISSING = ("missing", "na")
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def parsed(text: str) -> Expression:
    from regpipe.study.expressions.parser import parse  # a study with no expression need not load the parser

    return parse(text)


def bound_expression(catalogue: Catalogue, text: str) -> Expression:
    if known := catalogue.lookup(text):
        return Name(known)
    binder = _Binder(catalogue, tidy(text))
    tree = binder.bound(parsed(text))
    binder.problems.raise_any()
    return tree


class _Binder:
    def __init__(self, catalogue: Catalogue, text: str) -> None:
        self.catalogue = catalogue
        self.text = text
        self.problems = Problems()

    def bound(self, node: Expression) -> Expression:
        with self.problems.gather():
            return self._bound(node)
        return node

    def _bound(self, node: Expression) -> Expression:
        match node:
            case Name(name):
                return self._name(name)
            case Span(first, last):
                members = tuple(map(Name, span(self.catalogue, first, last)))
                if len(members) == 1:
                    raise refusal(f"{quote(f'{first} to {last}')} is one column. Check its ends.")
                return Span(members[0].name, members[-1].name, members)
            case Operation((operator,), (left, right)) if operator in COMPARING:
                return self._comparison(operator, left, right)
        node = with_children(node, self.bound)
        if isinstance(node, Check):
            return self._filled_in(node)
        if isinstance(node, Call) and node.at_least and node.at_least > len(written_out(node.arguments)):
            raise refusal(f"at_least is {node.at_least}, which is more values than {node.function} is given. Lower it.")
        return node

    def _filled_in(self, check: Check) -> Check:
        return replace(check, values=tuple(filled_in(value, self.catalogue.table) for value in check.values))

    def _name(self, name: str) -> Expression:
        if known := self.catalogue.lookup(name):
            return Name(known)
        if fold(name) in _WORDS_FOR_MISSING:
            return Missing()
        raise self._unknown(name)

    def _unknown(self, name: str) -> StudyError:
        headers = (column.name for column in self.catalogue.table.columns)
        whole = next((header for header in headers if name in header and header in self.text), None)
        if whole:
            return refusal(f"There is no column {quote(name)}. Put the whole name between backticks: `{whole}`")
        return self.catalogue.unknown(name)

    def _comparison(self, operator: str, left: Expression, right: Expression) -> Expression:
        """One of a variable with a value becomes a check, which also knows words, labels and dates."""
        if isinstance(right, Name) and not isinstance(left, Name) and _value(operator, left) is not None:
            return self._comparison(_MIRRORED[operator], right, left)
        is_named = isinstance(right, Name) and self.catalogue.lookup(right.name)
        if isinstance(right, Name) and not is_named and fold(right.name) in _WORDS_FOR_MISSING:
            raise refusal("Nothing equals a missing value. Write x is missing, or x is not missing.")
        subject = self.bound(left)
        if isinstance(subject, Name) and isinstance(right, Name) and not is_named and operator in ("==", "!="):
            return Check(subject, operator, (right.name,), must_match=True)
        value = _value(operator, right)
        if isinstance(subject, Name) and value is not None:
            return self._filled_in(Check(subject, operator, (value,)))
        return Operation((operator,), (subject, self.bound(right)))


def _value(operator: str, node: Expression) -> str | None:
    """A limit in numbers is plain arithmetic."""
    if isinstance(node, Text):
        return node.value
    number = constant(node)
    return number_text(number) if number is not None and operator in ("==", "!=") else None
