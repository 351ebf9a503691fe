"""An expression as a tree."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

COMPARING = ("==", "!=", "<", "<=", ">", ">=")


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Text:
    """Words in quotes, or a date."""

    value: str


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Missing:
    """The word missing, where no column has that name."""


@dataclass(frozen=True)
class Span:
    """As in q1 to q5."""

    first: str
    last: str
    members: tuple[Name, ...] = ()  # once the file's columns are known


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple["Expression", ...]
    at_least: int | None = None  # the values that a row statistic needs, if not all


@dataclass(frozen=True)
class Prefix:
    operator: str  # - or not
    operand: "Expression"


@dataclass(frozen=True)
class Operation:
    """Operators of one rank, each between two of the operands, from left to right."""

    operators: tuple[str, ...]
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Check:
    """A test of an answer as an exclusion rule would make it, such as `pets has 2` or `sex == "F"`."""

    subject: "Expression"
    operator: str
    values: tuple[str, ...] = ()
    must_match: bool = False  # the value had no quotes, so it may be a misspelt name

    @property
    def asks_if_missing(self) -> bool:
        return self.operator in ("is missing", "is not missing")


Expression = Number | Text | Name | Missing | Span | Call | Prefix | Operation | Check


def children(node: Expression) -> tuple[Expression, ...]:
    match node:
        case Call():
            return node.arguments
        case Operation():
            return node.operands
        case Prefix():
            return (node.operand,)
        case Check():
            return (node.subject,)
        case Span():
            return node.members
    return ()


def written_out(arguments: Iterable[Expression]) -> tuple[Expression, ...]:
    """With each span's members in its place."""
    groups = (argument.members if isinstance(argument, Span) else (argument,) for argument in arguments)
    return tuple(chain.from_iterable(groups))


def with_children(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    changed = tuple(map(change, children(node)))
    match node:
        case Call():
            return replace(node, arguments=changed)
        case Operation():
            return replace(node, operands=changed)
        case Prefix():
            return replace(node, operand=changed[0])
        case Check():
            return replace(node, subject=changed[0])
    return node


def with_checks(node: Expression, change: Callable[[Check], Check]) -> Expression:
    node = with_children(node, lambda child: with_checks(child, change))
    return change(node) if isinstance(node, Check) else node


def without_spans(node: Expression) -> Expression:
    node = with_children(node, without_spans)
    return replace(node, arguments=written_out(node.arguments)) if isinstance(node, Call) else node


def walk(node: Expression) -> Iterator[Expression]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(children(node))


def names_in(node: Expression) -> list[str]:
    return list(dict.fromkeys(found.name for found in walk(node) if isinstance(found, Name)))


def functions_in(node: Expression) -> set[str]:
    return {found.function for found in walk(node) if isinstance(found, Call)}


def depth(node: Expression) -> int:
    levels = 0
    level = [node]
    while level:
        levels += 1
        level = [child for parent in level for child in children(parent)]
    return levels
