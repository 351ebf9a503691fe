"""Tables as tidy rows: values by column, with no words of their own and no layout."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Word:
    """Text that the template supplies under this key. Where that is a macro, it is called with the arguments."""

    key: str
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Column:
    """Without a format it holds text. The format `amount` finds the decimals that the whole column needs."""

    key: str
    format: Callable[[Any], str] | None = None
    header: str | Word | None = None  # by default, the word of the column's own key
    group: str | Word = ""  # a heading over neighbouring columns


@dataclass(frozen=True)
class Row:
    """A value is a number, a pair for an interval, text or a Word. A column without a value is left empty."""

    values: Mapping[str, Any]
    indented: bool = False


@dataclass(frozen=True)
class Span:
    """A line across the table."""

    text: str | Word


@dataclass(frozen=True)
class TidyTable:
    name: str  # of its CSV file, and for `ref`
    columns: Sequence[Column]
    rows: Sequence[Row | Span]
