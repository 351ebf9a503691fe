"""Rows of panels, each with its own scales and labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from regpipe.render.drawing import frames, marks, ticks
from regpipe.render.drawing.lettering import FONT_SIZE, LINE_HEIGHT, Room, fitted, fitted_apart, height_of, width_of
from regpipe.render.drawing.ticks import TICK_LENGTH, TICK_PAD, Ticks
from regpipe.report.charts import Bounds, Grid, Panel

_TOP = 6
_RIGHT = 10
_BOTTOM = 37
_LINES_BELOW = 3  # of ticks' labels and the axis's label together
_USUAL_LEFT = 35
_LABEL_GAP = 3
_LABEL_OVERHANG = 3
_WIDEST_NAME = 130
_WIDEST_LEGEND_TEXT = 128
_LEGEND_GAP = 5
_LEGEND_SAMPLE = 32  # with the gaps on each side of it


@dataclass
class _Drawn:
    """A panel with its data and its vertical scale, which decides how much margin it needs."""

    panel: Panel
    axes: Axes
    cell: Bbox
    y_ticks: Ticks
    y_label: str
    right_margin: float


def draw_grid(figure: Figure, grid: Grid) -> None:
    width = figure.bbox.width / grid.columns
    height = figure.bbox.height / len(grid.rows)
    columns: dict[int, list[_Drawn]] = defaultdict(list)
    for above, row in enumerate(grid.rows):
        column = 0
        for panel in row:
            bottom = figure.bbox.height - (above + 1) * height
            cell = Bbox.from_bounds(column * width, bottom, panel.span * width, height)
            if panel.has_axes:
                columns[column].append(_draw_panel(figure, panel, cell))
            else:
                _draw_bare(figure, panel, cell)
            column += panel.span
    for panels in columns.values():
        _align(panels)
    every = [drawn for panels in columns.values() for drawn in panels]
    _label_horizontal_axes(every)
    for drawn in every:
        marks.annotate(drawn.axes, drawn.panel.marks)


def _draw_bare(figure: Figure, panel: Panel, cell: Bbox) -> None:
    axes = frames.add_axes(figure, cell)
    axes.set_axis_off()
    marks.draw_data(axes, panel.marks)
    _set_limits(axes, panel)
    marks.annotate(axes, panel.marks)


def _area(cell: Bbox, left_margin: float, right_margin: float) -> Bbox:
    return Bbox.from_extents(cell.x0 + left_margin, cell.y0 + _BOTTOM, cell.x1 - right_margin, cell.y1 - _TOP)


def _draw_panel(figure: Figure, panel: Panel, cell: Bbox) -> _Drawn:
    axes = frames.add_axes(figure, _area(cell, _USUAL_LEFT, _RIGHT))
    labelled_lines = marks.draw_data(axes, panel.marks)
    _set_limits(axes, panel)
    if panel.y_names is None:
        y_ticks = ticks.stacked(axes.get_ylim(), axes.bbox.height)
    else:
        y_ticks = ticks.names_stacked(panel.y_names, _WIDEST_NAME)
    frames.set_ticks(axes.yaxis, y_ticks)
    y_label = fitted(panel.y_label, Room(axes.bbox.height + 2 * _LABEL_OVERHANG, 2))
    right_margin = _add_legend(axes, labelled_lines) if labelled_lines else _RIGHT
    return _Drawn(panel, axes, cell, y_ticks, y_label, right_margin)


def _set_limits(axes: Axes, panel: Panel) -> None:
    axes.set_xlim(_limits(frames.with_margins(*axes.dataLim.intervalx), panel.x_bounds, panel.x_names))
    axes.set_ylim(_limits(frames.with_margins(*axes.dataLim.intervaly), panel.y_bounds, panel.y_names))


def _limits(of_data: frames.Limits, bounds: Bounds, names: Sequence[str] | None) -> frames.Limits:
    if names is not None:
        return -0.5, len(names) - 0.5
    low = of_data[0] if bounds.low is None else bounds.low
    high = of_data[1] if bounds.high is None else bounds.high
    return low, high


def _add_legend(axes: Axes, lines: list[Line2D]) -> float:
    """To the right of the panel. Gives the margin that it needs."""
    height = axes.bbox.height + _BOTTOM - _LABEL_GAP
    room = Room(_WIDEST_LEGEND_TEXT, max(1, int(height / len(lines) / LINE_HEIGHT)))
    labels = fitted_apart([str(line.get_label()) for line in lines], [room] * len(lines))
    gap = min(_LEGEND_GAP, (height - sum(map(height_of, labels))) / len(labels))
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1.02, 1), labelspacing=gap / FONT_SIZE)
    return _LEGEND_SAMPLE + max(map(width_of, labels)) + _LABEL_GAP


def _align(column: list[_Drawn]) -> None:
    """Panels that start in one column get one left margin, and their labels stand in line."""
    for_ticks = TICK_LENGTH + TICK_PAD + max(ticks.widest(drawn.y_ticks) for drawn in column) + _LABEL_GAP
    for_labels = max(height_of(drawn.y_label) for drawn in column) + 1
    for drawn in column:
        axes = drawn.axes
        frames.move(axes, _area(drawn.cell, for_labels + for_ticks, drawn.right_margin))
        axes.set_ylabel(drawn.y_label)
        axes.yaxis.set_label_coords(-for_ticks / axes.bbox.width, 0.5)


def _label_horizontal_axes(panels: list[_Drawn]) -> None:
    rooms = []
    for drawn in panels:
        axes = drawn.axes
        if drawn.panel.x_names is None:
            x_ticks = ticks.side_by_side(axes.get_xlim(), axes.bbox.width, _RIGHT - 1)
        else:
            x_ticks = ticks.names_side_by_side(drawn.panel.x_names, axes.bbox.width)
        frames.set_ticks(axes.xaxis, x_ticks)
        tick_lines = 1 + max((label.count("\n") for label in x_ticks.values()), default=0)
        depth = TICK_LENGTH + TICK_PAD + tick_lines * LINE_HEIGHT + _LABEL_GAP / 2
        axes.xaxis.set_label_coords(0.5, -depth / axes.bbox.height)
        rooms.append(Room(axes.bbox.width + 2 * _LABEL_OVERHANG, _LINES_BELOW - tick_lines))
    labels = fitted_apart([drawn.panel.x_label for drawn in panels], rooms)
    for drawn, label in zip(panels, labels, strict=True):
        drawn.axes.set_xlabel(label)
