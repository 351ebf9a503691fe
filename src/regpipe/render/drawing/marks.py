"""Drawing a chart's marks on an Axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from regpipe.numerics.clouds import Cloud
from regpipe.render.drawing.lettering import FONT_SIZE, Room, fitted, fitted_apart, width_of
from regpipe.report.charts import Band, Bars, Boxes, Guide, Label, Line, Mark, Note

# As matplotlib takes them, greys are strings from "0" (black) to "1" (white).
_DASHED = (0, (3, 2))
_LINE_STYLES: dict[str, dict[str, Any]] = {
    "solid": {"color": "0", "linewidth": 1.1},
    "guide": {"color": "0.35", "linewidth": 0.6, "linestyle": _DASHED},
    "mesh": {"color": "0.5", "linewidth": 0.6},
}
_BAR_STYLE: dict[str, Any] = {"facecolor": "0.82", "edgecolor": "0.3", "linewidth": 0.5}
_LEGEND_DASHES = ["solid", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)), (0, (3, 3))]
_DENSITY_GREYS = ["0.75", "0.6375", "0.525", "0.4125", "0.3"]
_SMALL_PANEL = 90
_WIDEST_BOX = 24
_WIDEST_NOTE = 110
_NOTE_GAP = 4


def draw_data(axes: Axes, marks: Sequence[Mark]) -> list[Line2D]:
    """The marks that the axes must have room for, each over those before it. Gives the lines that have labels."""
    labelled: list[Line2D] = []
    for layer, mark in enumerate(marks):
        match mark:
            case Cloud():
                draw_cloud(axes, mark, axes.bbox, layer)
            case Line(label=str()):
                labelled += axes.plot(mark.x, mark.y, label=mark.label, zorder=layer, **_legend_style(len(labelled)))
            case Line():
                axes.plot(mark.x, mark.y, zorder=layer, **_LINE_STYLES[mark.style])
            case Band():
                axes.fill_between(mark.x, mark.low, mark.high, color="0", alpha=0.25, linewidth=0, zorder=layer)
            case Bars():
                draw_bars(axes, mark, layer)
            case Boxes():
                _boxes(axes, mark, layer)
    for spine in axes.spines.values():
        spine.set_zorder(len(marks))
    return labelled


def annotate(axes: Axes, marks: Sequence[Mark]) -> None:
    """The marks that go by the axes' final limits and size."""
    for layer, mark in enumerate(marks):
        match mark:
            case Guide():
                _guide(axes, mark, layer)
            case Label():
                text = fitted(mark.text, Room(mark.width, 2))
                axes.text(mark.x, mark.y, text, ha=mark.align, va="center", zorder=layer)
    notes = [mark for mark in marks if isinstance(mark, Note) and np.isfinite([mark.x, mark.y]).all()]
    if notes:
        _notes(axes, notes, len(marks))


def _legend_style(number: int) -> dict[str, Any]:
    """Black in every kind of dashes, and then grey."""
    grey = "0" if number < len(_LEGEND_DASHES) else "0.5"
    return {"color": grey, "linewidth": 1.2, "linestyle": _LEGEND_DASHES[number % len(_LEGEND_DASHES)]}


def _dots(axes: Axes, x: Any, y: Any, diameter: float, **style: Any) -> None:
    """plot() stamps one marker over and over, which is far quicker than scatter()."""
    axes.plot(x, y, linestyle="none", marker="o", markersize=diameter, markeredgewidth=0, **style)


def draw_cloud(axes: Axes, cloud: Cloud, frame: Bbox, layer: int) -> None:
    """A smaller frame gets smaller dots."""
    if cloud.counts is None:
        diameter, opacity = _dot_for(len(cloud.x))
        if frame.width < _SMALL_PANEL:
            diameter *= 0.7
        _dots(axes, cloud.x, cloud.y, diameter, color="0.3", alpha=opacity, zorder=layer)
    else:
        diameter = max(1.8, np.sqrt(frame.width * frame.height) / 50)
        densities = np.log(cloud.counts) / np.log(cloud.counts.max() + 1)
        steps = (densities * len(_DENSITY_GREYS)).astype(int)
        for step in np.unique(steps):
            cells = steps == step
            _dots(axes, cloud.x[cells], cloud.y[cells], diameter, color=_DENSITY_GREYS[step], zorder=layer)
    if cloud.smooth is not None:
        axes.plot(*cloud.smooth, color="1", linewidth=2.2, zorder=layer)  # sets the line off from the dots
        axes.plot(*cloud.smooth, zorder=layer, **_LINE_STYLES["solid"])


def _dot_for(cases: int) -> tuple[float, float]:
    """Its diameter and opacity."""
    if cases <= 60:
        return 3.8, 0.7
    if cases <= 500:
        return 3, 0.45
    return 2.2, 0.2


def draw_bars(axes: Axes, bars: Bars, layer: int, baseline: float = 0) -> None:
    axes.stairs(bars.heights, bars.edges, baseline=baseline, fill=True, zorder=layer, **_BAR_STYLE)


def _boxes(axes: Axes, mark: Boxes, layer: int) -> None:
    count = len(mark.boxes)
    axes.bxp(
        [dict(zip(("whislo", "q1", "med", "q3", "whishi"), box.summary, strict=True)) for box in mark.boxes],
        positions=range(count),
        widths=min(0.6, _WIDEST_BOX * count / axes.bbox.width),
        patch_artist=True,
        showcaps=False,
        showfliers=False,
        manage_ticks=False,
        boxprops={"facecolor": "0.88", "edgecolor": "0.1", "linewidth": 0.5},
        whiskerprops={"linewidth": 0.6},
        medianprops={"color": "0", "linewidth": 1.2},
        zorder=layer,
    )


def _guide(axes: Axes, guide: Guide, layer: int) -> None:
    style: dict[str, Any] = {"color": "0", "linewidth": 0.6, "linestyle": _DASHED, "zorder": layer}
    if guide.x is None:
        ends = np.array(axes.get_xlim())
        axes.plot(ends, guide.intercept + guide.slope * ends, **style)
    else:
        axes.axvline(guide.x, **style)


def _notes(axes: Axes, notes: list[Note], layer: int) -> None:
    _dots(axes, [note.x for note in notes], [note.y for note in notes], 3.4, color="0", zorder=layer)
    points = axes.transData.transform([(note.x, note.y) for note in notes])
    taken = [Bbox([point, point]).padded(_NOTE_GAP / 2) for point in points]
    room = Room(min(_WIDEST_NOTE, axes.bbox.width / 2 - _NOTE_GAP))
    texts = fitted_apart([note.text for note in notes], [room] * len(notes))
    for note, text, (x, y) in zip(notes, texts, points, strict=True):
        place = _free_place(x, y, width_of(text), axes.bbox, taken)
        taken.append(place)
        offset = (place.x0 - x, place.y0 + FONT_SIZE / 2 - y)
        axes.annotate(text, (note.x, note.y), offset, textcoords="offset points", va="center_baseline", zorder=layer)


def _free_place(x: float, y: float, width: float, frame: Bbox, taken: list[Bbox]) -> Bbox:
    """For a line of text beside a point: as near its height as can be, and to its right if both sides are free."""
    places = []
    for rise in sorted(range(-3 * FONT_SIZE, 3 * FONT_SIZE + 1), key=abs):
        for left in (x + _NOTE_GAP, x - _NOTE_GAP - width):
            places.append(Bbox.from_bounds(left, y + rise - FONT_SIZE / 2, width, FONT_SIZE))
    inside = [place for place in places if frame.x0 <= place.x0 and place.x1 <= frame.x1 and frame.y0 <= place.y0]
    below_the_top = [place for place in inside if place.y1 <= frame.y1 + FONT_SIZE / 2]
    return min(below_the_top, key=lambda place: place.count_overlaps(taken), default=places[0])
