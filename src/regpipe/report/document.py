"""The document model that every format is rendered from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


class Run(NamedTuple):
    text: str
    styles: frozenset[str] = frozenset()  # i, b, sup, sub, code, and keep, which forbids a line break
    refers_to: str | None = None  # the key of a table or figure, whose number replaces the text


Text = tuple[Run, ...]


def plain_text(text: Text) -> str:
    return "".join(run.text for run in text)


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: str = "body"


@dataclass(frozen=True)
class Heading:
    level: int
    text: Text
    new_page: bool = False
    appendix: bool = False  # from here on, tables and figures are numbered A1, A2 and so on


@dataclass(frozen=True)
class Column:
    header: Text
    numeric: bool
    group: Text = ()  # a heading that spans neighbouring columns


@dataclass(frozen=True)
class Row:
    cells: tuple[Text, ...]  # a single cell spans the table
    indented: bool = False


@dataclass(frozen=True)
class Table:
    key: str
    title: Text
    note: Text
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    label: str = ""


@dataclass(frozen=True)
class Figure:
    key: str
    title: Text
    note: Text
    width: float  # inches
    height: float
    label: str = ""


Block = Paragraph | Heading | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    authors: list[str]
    paper: str
    blocks: list[Block] = field(default_factory=list)

    @property
    def text_width(self) -> float:
        """In points, between margins of one inch."""
        return (595.3 if self.paper == "a4" else 612) - 144

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    def texts(self) -> Iterator[str]:
        for block in self.blocks:
            if isinstance(block, Paragraph | Heading):
                yield plain_text(block.text)
            elif isinstance(block, Table):
                yield from (plain_text(cell) for row in block.rows for cell in row.cells)
