"""The lower half of a scatterplot matrix, with scales along its left and lower edges only.

It is drawn on one Axes whose units are points, since an Axes for each cell would take twice as long.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, BboxBase

from regpipe.numerics.clouds import Cloud
from regpipe.render.drawing import frames, marks, ticks
from regpipe.render.drawing.frames import Limits
from regpipe.render.drawing.lettering import LINE_HEIGHT, Room, fitted_apart
from regpipe.render.drawing.ticks import TICK_LENGTH, TICK_PAD, Ticks
from regpipe.report.charts import Bars, Matrix

_TOP = 12
_RIGHT = 42  # for the last variable's name
_LEAST_LEFT = 30
_BESIDE_LABELS = TICK_LENGTH + TICK_PAD + 2
_GAP = 6
_NAME_LINES = 3
_NAME_GAP = 2


@dataclass(frozen=True)
class _Cells:
    """Where the cells are, given the left and lower margins."""

    page: BboxBase
    count: int
    left: float = _LEAST_LEFT
    bottom: float = _BESIDE_LABELS + LINE_HEIGHT

    @property
    def width(self) -> float:
        return (self.page.width - self.left - _RIGHT) / self.count - _GAP

    @property
    def height(self) -> float:
        return (self.page.height - self.bottom - _TOP) / self.count - _GAP

    def at(self, column: int, row: int) -> Bbox:
        """Rows count from the top."""
        left = self.left + column * (self.width + _GAP)
        bottom = self.bottom + (self.count - 1 - row) * (self.height + _GAP)
        return Bbox.from_bounds(left, bottom, self.width, self.height)


def draw_matrix(figure: Figure, matrix: Matrix) -> None:
    count = len(matrix.names)
    across = [_column_limits(matrix, column) for column in range(count)]
    up = {row: _row_limits(matrix, row) for row in range(1, count)}

    cells = _Cells(figure.bbox, count)
    widest = max(ticks.widest(ticks.stacked(limits, cells.height)) for limits in up.values())
    cells = replace(cells, left=max(_LEAST_LEFT, _BESIDE_LABELS + widest))
    x_ticks = [ticks.side_by_side(limits, cells.width, _GAP / 2 - 1) for limits in across]
    are_turned = min(map(len, x_ticks)) < 2
    if are_turned:
        x_ticks = [ticks.stacked(limits, cells.width, _GAP / 2 - 1) for limits in across]
        cells = replace(cells, bottom=_BESIDE_LABELS + max(map(ticks.widest, x_ticks)))

    axes = _add_axes(figure, cells)
    for (column, row), cloud in matrix.clouds.items():
        cell = cells.at(column, row)
        marks.draw_cloud(axes, _cloud_in(cell, cloud, across[column], up[row]), cell, layer=0)
        _draw_frame(axes, cell)
    for position, bars in enumerate(matrix.histograms):
        cell = cells.at(position, position)
        marks.draw_bars(axes, _bars_in(cell, bars, across[position]), layer=0, baseline=cell.y0)
        _draw_frame(axes, cell)
    _name_variables(axes, cells, matrix.names)

    lower_edge: Ticks = {}
    for column, limits in enumerate(across):
        lower_edge |= _ticks_in(cells.at(column, count - 1).intervalx, x_ticks[column], limits)
    left_edge: Ticks = {}
    for row, limits in up.items():
        left_edge |= _ticks_in(cells.at(0, row).intervaly, ticks.stacked(limits, cells.height, _GAP / 2), limits)
    axes.set_xticks(list(lower_edge), list(lower_edge.values()), rotation=90 if are_turned else 0)
    frames.set_ticks(axes.yaxis, left_edge)


def _column_limits(matrix: Matrix, column: int) -> Limits:
    """A histogram spans all the values of its variable."""
    edges = matrix.histograms[column].edges
    return frames.with_margins(edges[0], edges[-1])


def _row_limits(matrix: Matrix, row: int) -> Limits:
    """A smoother may run past the cases."""
    clouds = [matrix.clouds[column, row] for column in range(row)]
    smoothed = [cloud.smooth[1] for cloud in clouds if cloud.smooth is not None]
    heights = np.concatenate([clouds[0].y, *smoothed])
    return frames.with_margins(np.nanmin(heights), np.nanmax(heights))


def _add_axes(figure: Figure, cells: _Cells) -> Axes:
    area = Bbox.from_extents(cells.left, cells.bottom, figure.bbox.x1, figure.bbox.y1)
    axes = frames.add_axes(figure, area)
    axes.set_xlim(area.x0, area.x1)
    axes.set_ylim(area.y0, area.y1)
    axes.set_frame_on(False)
    return axes


def _scaled(values: Any, limits: Limits, side: np.ndarray) -> np.ndarray:
    """`side` is where the limits fall on the page."""
    shares = (np.asarray(values) - limits[0]) / (limits[1] - limits[0])
    return side[0] + shares * (side[1] - side[0])


def _cloud_in(cell: Bbox, cloud: Cloud, across: Limits, up: Limits) -> Cloud:
    def placed(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _scaled(x, across, cell.intervalx), _scaled(y, up, cell.intervaly)

    smooth = None if cloud.smooth is None else placed(*cloud.smooth)
    return Cloud(*placed(cloud.x, cloud.y), cloud.counts, smooth)


def _bars_in(cell: Bbox, bars: Bars, across: Limits) -> Bars:
    _, top = frames.with_margins(0, bars.heights.max())
    return Bars(_scaled(bars.edges, across, cell.intervalx), _scaled(bars.heights, (0, top), cell.intervaly))


def _ticks_in(side: np.ndarray, chosen: Ticks, limits: Limits) -> Ticks:
    return {float(_scaled(value, limits, side)): label for value, label in chosen.items()}


def _draw_frame(axes: Axes, cell: Bbox) -> None:
    x = [cell.x0, cell.x0, cell.x1]
    y = [cell.y1, cell.y0, cell.y0]
    axes.plot(x, y, color="0", linewidth=rcParams["axes.linewidth"], clip_on=False)


def _name_variables(axes: Axes, cells: _Cells, names: list[str]) -> None:
    """Above the histograms, where the empty half of the matrix leaves room."""
    diagonal = [cells.at(position, position) for position in range(cells.count)]
    rooms = [Room(cells.page.width - cell.x0 - 2, _NAME_LINES) for cell in diagonal]
    rooms[0] = Room(rooms[0].width, lines=1)
    for cell, name in zip(diagonal, fitted_apart(names, rooms), strict=True):
        axes.text(cell.x0, cell.y1 + _NAME_GAP, name, va="bottom")
