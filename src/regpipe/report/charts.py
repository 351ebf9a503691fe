"""Charts as data: what to draw, without the drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regpipe.numerics.clouds import Box, Cloud

FULL_WIDTH = 6.2  # inches; fits letter and A4 paper


@dataclass(frozen=True)
class Line:
    x: Any
    y: Any
    style: str = "solid"  # or guide, mesh, none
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
    x: float
    y: float
    text: str
    centered: bool = False  # otherwise it stands beside the point


@dataclass(frozen=True)
class Boxes:
    boxes: list[Box]


Mark = Cloud | Line | Guide | Band | Bars | Note | Boxes


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    x_label: str = ""
    y_label: str = ""
    x_names: Sequence[str] | None = None  # categories at 0, 1, 2 and so on
    y_names: Sequence[str] | None = None
    span: int = 1
    axes: bool = True


@dataclass(frozen=True)
class Chart:
    rows: list[list[Panel]]
    columns: int
    row_height: float
    width: float = FULL_WIDTH
    shared_axes: bool = False  # a matrix, with scales along its left and lower edges only

    @property
    def height(self) -> float:
        return self.row_height * len(self.rows) + 0.5 * self.shared_axes


def single_row(panels: list[Panel], height: float = 2.1) -> Chart:
    return Chart([panels], len(panels), height, FULL_WIDTH if len(panels) > 1 else 4.4)


def paged(name: str, panels: list[Panel]) -> dict[str, Chart]:
    """Three panels to a row and four rows to a chart, named `name`, `name-2` and so on."""
    rows: list[list[Panel]] = []
    for panel in panels:
        with_room = next((row for row in rows if sum(own.span for own in row) + panel.span <= 3), None)
        rows.append([panel]) if with_room is None else with_room.append(panel)
    columns = max(2, *(sum(panel.span for panel in row) for row in rows)) if rows else 0
    pages = [Chart(rows[i : i + 4], columns, 1.7 if columns == 3 else 2.1) for i in range(0, len(rows), 4)]
    return {name + (f"-{number}" if number > 1 else ""): chart for number, chart in enumerate(pages, 1)}
