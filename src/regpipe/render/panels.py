"""Drawing one panel of a chart: its scales, its marks and its legend."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from regpipe.numerics.clouds import Cloud
from regpipe.render.canvas import LINE_HEIGHT, Canvas
from regpipe.report.charts import Band, Bars, Boxes, Guide, Line, Mark, Note, Panel

LEGEND_WIDTH = 160
_DASHES = [None, (5, 2), (1, 1.5), (6, 2, 1, 2), (3, 3)]
_LINE_STYLES = {"solid": (0.0, 1.1, None), "guide": (0.35, 0.6, (3, 2)), "mesh": (0.5, 0.6, None)}
_DENSITY_SHADES = np.linspace(0.75, 0.3, 5)


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    names: Sequence[str] | None = None

    def ticks(self, length: float) -> list[tuple[float, str]]:
        if self.names is not None:
            return list(enumerate(self.names))
        values = MaxNLocator(max(3, min(6, int(length / 20))), steps=[1, 2, 5, 10]).tick_values(self.low, self.high)
        step = float(values[1] - values[0])
        return [(v, _tick_text(v, step)) for v in map(float, values) if self.low <= v <= self.high]


def _tick_text(value: float, step: float) -> str:
    place = floor(log10(step) + 1e-9)
    if abs(value) < step / 2:
        return "0"
    if place < -4 or place > 4:
        text = f"{value:.{max(0, floor(log10(abs(value)) + 1e-9) - place)}e}".replace("e+0", "e").replace("e-0", "e-")
    else:
        text = f"{value:{',' * (abs(value) >= 1e4 or place > 2)}.{max(0, -place)}f}"
    return text.replace("-", "−").replace("+", "")


def _extent(mark: Mark) -> tuple[Any, Any]:
    match mark:
        case Cloud() | Line():
            return mark.x, mark.y
        case Band():
            return mark.x, [mark.low, mark.high]
        case Bars():
            return mark.edges, [0, mark.heights.max()]
        case Boxes():
            return [], [box.summary for box in mark.boxes]
    return [], []


def scales(panel: Panel) -> tuple[Scale, Scale]:
    def scale(pieces: Sequence[Any], names: Sequence[str] | None, from_zero: bool) -> Scale:
        if names is not None:
            return Scale(-0.5, len(names) - 0.5, names)
        values = np.concatenate([np.ravel(piece) for piece in pieces])
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        margin = (high - low) * 0.05 if high - low > 1e-11 * abs(high) else abs(high) / 2 or 1
        return Scale(0 if from_zero else low - margin, high + margin)

    xs, ys = zip(*map(_extent, panel.marks), strict=True)
    has_bars = any(isinstance(mark, Bars) for mark in panel.marks)
    return scale(xs, panel.x_names, panel.y_names is not None), scale(ys, panel.y_names, has_bars)


class Plot:
    """The data area of a panel."""

    def __init__(self, canvas: Canvas, box: tuple[float, float, float, float], x: Scale, y: Scale) -> None:
        self.canvas, self.x_scale, self.y_scale = canvas, x, y
        self.left, self.bottom, self.right, self.top = box
        self.width, self.height = self.right - self.left, self.top - self.bottom
        self._noted: list[tuple[float, float]] = []

    def x(self, values: Any) -> Any:
        return self.left + (np.asarray(values) - self.x_scale.low) / (self.x_scale.high - self.x_scale.low) * self.width

    def y(self, values: Any) -> Any:
        share = (np.asarray(values) - self.y_scale.low) / (self.y_scale.high - self.y_scale.low)
        return self.bottom + share * self.height

    def frame(self) -> None:
        self.canvas.line([self.left, self.left, self.right], [self.top, self.bottom, self.bottom])

    def x_axis(self, label: str, *, has_neighbours: bool = False) -> None:
        ticks, lines = self.x_scale.ticks(self.width), 1
        if self.x_scale.names is None and sum(self.canvas.width(text) + 5 for _, text in ticks) > self.width:
            ticks = ticks[::2]
        for number, (value, text) in enumerate(ticks, 1):
            # Left where it is, a 30 at the end of this axis would run into the 0 that starts the next.
            inset = self.canvas.width(text) / 2 + 0.5 if has_neighbours else 0
            middle = min(max(self.x(value), self.left + inset), self.right - inset)
            self.canvas.line([self.x(value)] * 2, [self.bottom, self.bottom - 2.5])
            room = self.width / len(ticks) - 2 if self.x_scale.names else np.inf
            if room < 18:  # too many categories to name: they stand in the order of their table
                text, room = str(number) if text and (number - 1) % (1 + len(ticks) // 15) == 0 else "", np.inf
            wrapped = self.canvas.wrapped(text, room, 2)
            lines = max(lines, len(wrapped))
            for i, line in enumerate(wrapped):
                self.canvas.text(middle, self.bottom - 8.5 - i * LINE_HEIGHT, line)
        for i, line in enumerate(self.canvas.wrapped(label, self.width + 6, 3 - lines), lines):
            self.canvas.text(self.left + self.width / 2, self.bottom - 10.5 - i * LINE_HEIGHT, line)

    def y_axis(self, label: str, edge: float) -> None:
        """`edge` is the left edge of the panel, where the label stands."""
        lines = self.canvas.wrapped(label, self.height + 6, 2)
        for value, text in self.y_scale.ticks(self.height):
            self.canvas.line([self.left, self.left - 2.5], [self.y(value)] * 2)
            room = self.left - edge - 6 if self.y_scale.names else np.inf
            self.canvas.text(self.left - 4.5, self.y(value), self.canvas.wrapped(text, room, 1)[0], align=1)
        for i, line in enumerate(lines):
            self.canvas.text(edge + 5 + i * LINE_HEIGHT, self.bottom + self.height / 2, line, upright=True)

    def draw(self, marks: Sequence[Mark]) -> None:
        labelled = 0
        for mark in marks:
            self.canvas.clip = (self.left, self.bottom, self.right, self.top)
            match mark:
                case Cloud():
                    self._cloud(mark)
                case Line(label=str()):
                    self._labelled_line(mark, labelled)
                    labelled += 1
                case Line() if mark.style in _LINE_STYLES:
                    self.canvas.line(self.x(mark.x), self.y(mark.y), *_LINE_STYLES[mark.style])
                case Guide():
                    self._guide(mark)
                case Band():
                    outline = self.x(np.append(mark.x, mark.x[::-1])), self.y(np.append(mark.low, mark.high[::-1]))
                    self.canvas.polygon(*outline, fill=0, opacity=0.25)
                case Bars():
                    x = self.x(np.repeat(mark.edges, 2))
                    self.canvas.polygon(x, self.y([0, *np.repeat(mark.heights, 2), 0]), fill=0.82, edge=0.3)
                case Boxes():
                    self._boxes(mark)
                case Note():
                    self._note(mark)
        self.canvas.clip = None

    def _cloud(self, cloud: Cloud) -> None:
        x, y, n = self.x(cloud.x), self.y(cloud.y), len(cloud.x)
        if cloud.counts is None:
            small = self.width < 90
            radius, opacity = (1.9, 0.7) if n <= 60 else (1.5, 0.45) if n <= 500 else (1.1, 0.2)
            self.canvas.dots(x, y, radius * (0.7 if small else 1), 0.3, opacity)
        else:
            steps = np.log(cloud.counts) / np.log(cloud.counts.max() + 1) * len(_DENSITY_SHADES)
            for step, shade in enumerate(_DENSITY_SHADES):
                own = steps.astype(int) == step
                self.canvas.dots(x[own], y[own], max(0.9, (self.width * self.height) ** 0.5 / 100), shade)
        if cloud.smooth is not None:
            for shade, width in ((1, 2.2), (0, 1.1)):
                self.canvas.line(self.x(cloud.smooth[0]), self.y(cloud.smooth[1]), shade, width)

    def _guide(self, guide: Guide) -> None:
        ends = np.array([self.x_scale.low, self.x_scale.high])
        if guide.x is None:
            self.canvas.line(self.x(ends), self.y(guide.intercept + guide.slope * ends), 0, 0.6, (3, 2))
        else:
            self.canvas.line(self.x([guide.x] * 2), [self.bottom, self.top], 0, 0.6, (3, 2))

    def _labelled_line(self, line: Line, number: int) -> None:
        """Its legend stands to the right of the plot."""
        style = (0.5 * (number // len(_DASHES)), 1.2, _DASHES[number % len(_DASHES)])
        self.canvas.line(self.x(line.x), self.y(line.y), *style)
        self.canvas.clip, height = None, self.top - 5 - number * (2 * LINE_HEIGHT - 1)
        self.canvas.line([self.right + 8, self.right + 28], [height] * 2, *style)
        for i, text in enumerate(self.canvas.wrapped(line.label or "", LEGEND_WIDTH - 32, 2)):
            self.canvas.text(self.right + 32, height - i * (LINE_HEIGHT - 1), text, align=0)

    def _boxes(self, mark: Boxes) -> None:
        half = min(12, 0.3 * self.width / len(mark.boxes))
        for position, box in enumerate(mark.boxes):
            x, (low, lower, median, upper, high) = self.x(position), self.y(box.summary)
            self.canvas.line([x, x], [low, high])
            self.canvas.polygon(x + half * np.array([-1, 1, 1, -1]), [lower, lower, upper, upper], fill=0.88, edge=0.1)
            self.canvas.line([x - half, x + half], [median] * 2, width=1.2)

    def _note(self, note: Note) -> None:
        x, y, text = float(self.x(note.x)), float(self.y(note.y)), self.canvas.wrapped(note.text, 110, 1)[0]
        self.canvas.clip = None
        if note.centered:
            self.canvas.text(x, y, text)
        elif np.isfinite(x + y):
            self.canvas.dots([x], [y], 1.7, 0)
            width = self.canvas.width(text)
            start = x + 4 if x + 4 + width < self.right else x - 4 - width
            while any(abs(start - a) < width + 2 and abs(y - b) < 8 for a, b in self._noted):
                y -= 2
            self._noted.append((start, y))
            self.canvas.text(start, y, text, align=0)
