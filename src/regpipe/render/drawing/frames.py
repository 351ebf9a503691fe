"""An Axes's place, limits and ticks."""

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from regpipe.render.drawing.ticks import Ticks

Limits = tuple[float, float]


def add_axes(figure: Figure, area: Bbox) -> Axes:
    return figure.add_axes(area.transformed(figure.transFigure.inverted()).bounds)


def move(axes: Axes, area: Bbox) -> None:
    axes.set_position(area.transformed(axes.figure.transFigure.inverted()))


def with_margins(low: float, high: float) -> Limits:
    """Values that differ only by rounding are one value. matplotlib would spread them over the whole axis."""
    margin = 0.05 * (high - low)
    if high - low <= 1e-11 * abs(high):
        margin = abs(high) / 2 or 1
    return low - margin, high + margin


def set_ticks(axis: Axis, ticks: Ticks) -> None:
    axis.set_ticks(list(ticks), list(ticks.values()))
