"""Charts as data: what to draw, without the drawing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from regpipe.numerics.clouds import Box, Cloud

FULL_WIDTH = 6.2  # inches; fits letter and A4 paper
_SINGLE_PANEL_WIDTH = 4.4
_PANELS_IN_A_ROW = 3
_ROWS_IN_A_CHART = 4


@dataclass(frozen=True)
class Line:
    x: Any
    y: Any
    style: Literal["solid", "guide", "mesh"] = "solid"
    label: str | None = None  # lines with labels get a legend, and differ in their dashes


@dataclass(frozen=True)
class Guide:
    """A reference line y = intercept + slope × x, or a vertical one at x. It does not widen the axes."""

    intercept: float = 0
    slope: float = 0
    x: float | None = None


@dataclass(frozen=True)
class Band:
    x: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Bars:
    edges: np.ndarray
    heights: np.ndarray


@dataclass(frozen=True)
class Note:
    """A point that stands out, with its name beside it."""

    x: float
    y: float
    text: str


@dataclass(frozen=True)
class Label:
    """Text at a place. It does not widen the axes."""

    x: float
    y: float
    text: str
    align: Literal["left", "center", "right"] = "center"
    width: float = 110  # in points; longer text takes a second line


@dataclass(frozen=True)
class Boxes:
    boxes: list[Box]


Mark = Cloud | Line | Guide | Band | Bars | Note | Label | Boxes


class Bounds(NamedTuple):
    """The ends of an axis. One that is not given follows the data."""

    low: float | None = None
    high: float | None = None


FROM_THE_DATA = Bounds()
FROM_ZERO = Bounds(low=0)


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    x_label: str = ""
    y_label: str = ""
    x_names: Sequence[str] | None = None  # categories at 0, 1, 2 and so on
    y_names: Sequence[str] | None = None
    x_bounds: Bounds = FROM_THE_DATA
    y_bounds: Bounds = FROM_THE_DATA
    span: int = 1  # the columns that it takes
    has_axes: bool = True

    def texts(self) -> Iterator[str]:
        yield self.x_label
        yield self.y_label
        yield from self.x_names or ()
        yield from self.y_names or ()
        for mark in self.marks:
            if isinstance(mark, Note | Label):
                yield mark.text
            elif isinstance(mark, Line) and mark.label:
                yield mark.label


@dataclass(frozen=True)
class Grid:
    rows: list[list[Panel]]
    columns: int
    row_height: float  # inches
    width: float = FULL_WIDTH

    @property
    def height(self) -> float:
        return self.row_height * len(self.rows)

    def texts(self) -> Iterator[str]:
        for row in self.rows:
            for panel in row:
                yield from panel.texts()


@dataclass(frozen=True)
class Matrix:
    """The scatterplots of each pair of variables, and each variable's histogram."""

    names: list[str]
    clouds: Mapping[tuple[int, int], Cloud]  # by the variables across and up; the first is the earlier
    histograms: list[Bars]

    @property
    def _cell(self) -> float:
        return min(1.5, 5.2 / len(self.names))

    @property
    def width(self) -> float:
        return self._cell * len(self.names) + 1

    @property
    def height(self) -> float:
        return self._cell * 0.9 * len(self.names) + 0.5

    def texts(self) -> Iterator[str]:
        yield from self.names


Chart = Grid | Matrix


def single_row(panels: list[Panel], height: float = 2.1) -> Chart:
    width = FULL_WIDTH if len(panels) > 1 else _SINGLE_PANEL_WIDTH
    return Grid([panels], columns=len(panels), row_height=height, width=width)


def paged(name: str, panels: list[Panel]) -> dict[str, Chart]:
    """As many charts as the panels need, named `name`, `name-2` and so on."""
    rows = _packed(panels)
    columns = max([2, *map(_columns_taken, rows)])
    row_height = 1.7 if columns == _PANELS_IN_A_ROW else 2.1
    charts: dict[str, Chart] = {}
    for number, first in enumerate(range(0, len(rows), _ROWS_IN_A_CHART), 1):
        key = name if number == 1 else f"{name}-{number}"
        charts[key] = Grid(rows[first : first + _ROWS_IN_A_CHART], columns=columns, row_height=row_height)
    return charts


def _packed(panels: list[Panel]) -> list[list[Panel]]:
    """Each panel goes into the first row that has room for it."""
    rows: list[list[Panel]] = []
    for panel in panels:
        with_room = [row for row in rows if _columns_taken(row) + panel.span <= _PANELS_IN_A_ROW]
        if with_room:
            with_room[0].append(panel)
        else:
            rows.append([panel])
    return rows


def _columns_taken(row: list[Panel]) -> int:
    return sum(panel.span for panel in row)
