"""A data file as read, before any study has said what its cells mean."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from regpipe.data import arrays
from regpipe.data.records import Reading
from regpipe.names import number_text


@dataclass(frozen=True)
class Metadata:
    """What a file itself declares about a column."""

    label: str = ""
    value_labels: dict[str, str] = field(default_factory=dict)
    missing_values: Sequence[str] = ()
    missing_ranges: Sequence[tuple[float, float]] = ()
    decimal: str | None = None
    aliases: Sequence[str] = ()
    fault: str | None = None  # why its cells could not be read
    # An archive's columns are clean already, and keep only this of the words that they had.
    is_clean: bool = False
    ends: Sequence[str] = ()


@dataclass(frozen=True)
class Source:
    """The joined file that some columns come from."""

    name: str
    reading: Reading
    rows: np.ndarray  # its row for each row of the table, or -1
    positions: tuple[int, ...]  # that the columns have in it


@dataclass(frozen=True)
class RawColumn:
    """Cells stored as numbers, cells stored as text, or in a workbook some of each."""

    name: str
    numbers: np.ndarray | None = None
    texts: pa.Array | None = None  # perhaps packed, as a dictionary
    metadata: Metadata = field(default_factory=Metadata)
    source: Source | None = None  # None in the table's own file

    @property
    def filled(self) -> np.ndarray:
        masks = []
        if self.texts is not None:
            masks.append(arrays.is_present(self.texts))
        if self.numbers is not None:
            masks.append(~np.isnan(self.numbers))
        return np.any(masks, axis=0)

    def take(self, rows: np.ndarray) -> "RawColumn":
        numbers = None if self.numbers is None else self.numbers[rows]
        texts = None if self.texts is None else arrays.take(self.texts, rows)
        return RawColumn(self.name, numbers, texts, self.metadata, self.source)


@dataclass(frozen=True)
class RawTable:
    columns: list[RawColumn]
    rows: int
    reading: Reading
    empty: Sequence[int] = ()  # rows that keep their numbers, but are nobody
    not_joined: dict[str, str] = field(default_factory=dict)  # why a second file lacks a column, by its folded name

    @property
    def own_columns(self) -> list[RawColumn]:
        return [column for column in self.columns if column.source is None]

    @property
    def case_rows(self) -> np.ndarray:
        return np.delete(np.arange(self.rows), np.array(self.empty, int))


def cell_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return "" if math.isnan(cell) else number_text(cell)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return "" if cell is None else str(cell)


def column_from_cells(name: str, cells: Sequence[Any], metadata: Metadata) -> RawColumn:
    """From Python values of any type. Dates become ISO text, and true and false become words."""
    kinds = set(map(type, cells))
    if kinds <= {int, float, type(None)}:
        return RawColumn(name, numbers=np.array(cells, float), metadata=metadata)
    is_number = [type(cell) in (int, float) for cell in cells]
    texts = [None if numeric else cell_text(cell) for cell, numeric in zip(cells, is_number, strict=True)]
    numbers = None
    if any(is_number):
        numbers = np.array([cell if numeric else None for cell, numeric in zip(cells, is_number, strict=True)], float)
    return RawColumn(name, numbers, arrays.from_texts(texts), metadata)
