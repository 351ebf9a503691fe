"""Charts as greyscale images: a PNG at print resolution, and on request SVG and PDF."""

import io
import warnings
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import RendererAgg
from PIL import Image

from regpipe.render.canvas import LINE_HEIGHT, Canvas
from regpipe.render.panels import LEGEND_WIDTH, Plot, scales
from regpipe.report.charts import Chart, Line, Panel

DPI = 300
_MATRIX_MARGINS = (30, 16, 42, 12)  # left, bottom, right, top


def png(chart: Chart) -> bytes:
    renderer = RendererAgg(round(chart.width * DPI), round(chart.height * DPI), DPI)
    pixels = np.asarray(renderer.buffer_rgba())
    pixels.fill(255)
    _draw(chart, Canvas(renderer))
    output = io.BytesIO()
    Image.fromarray(pixels[:, :, 0]).save(output, "PNG", dpi=(DPI, DPI), compress_level=2)
    return output.getvalue()


def vector(chart: Chart, kind: str) -> bytes:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure

    class Drawing(Artist):
        def draw(self, renderer: Any) -> None:
            _draw(chart, Canvas(renderer))

    figure, output = Figure((chart.width, chart.height)), io.BytesIO()
    figure.add_artist(Drawing())
    with rc_context({"svg.hashsalt": "regpipe", "pdf.fonttype": 42}):
        figure.savefig(output, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None})
    return output.getvalue()


def _draw(chart: Chart, canvas: Canvas) -> None:
    left, bottom, right, top = _MATRIX_MARGINS if chart.shared_axes else (0, 0, 0, 0)
    width = (chart.width * 72 - left - right) / chart.columns
    height = (chart.height * 72 - bottom - top) / len(chart.rows)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the run says once which font is lacking
        for below, row in enumerate(reversed(chart.rows)):
            x, y = float(left), bottom + below * height
            for panel in row:
                box = (x, y, x + width * panel.span, y + height)
                if chart.shared_axes:
                    _matrix_cell(canvas, panel, box, first=panel is row[0], lowest=not below, room=chart.width * 72 - x)
                else:
                    _panel(canvas, panel, box)
                x = box[2]


def _matrix_cell(canvas: Canvas, panel: Panel, box: tuple[float, ...], first: bool, lowest: bool, room: float) -> None:
    """Each variable is named above its histogram, where the empty half of the matrix leaves room."""
    plot = Plot(canvas, (box[0] + 2, box[1] + 1, box[2] - 4, box[3] - 4), *scales(panel))
    plot.draw(panel.marks)
    plot.frame()
    if lowest:
        plot.x_axis("", has_neighbours=True)
    if not panel.y_label:
        for i, line in enumerate(reversed(canvas.wrapped(panel.x_label, room - 4, 1 if first else 3))):
            canvas.text(plot.left, plot.top + 7 + i * LINE_HEIGHT, line, align=0)
    elif first:
        plot.y_axis("", 0)


def _panel(canvas: Canvas, panel: Panel, box: tuple[float, float, float, float]) -> None:
    x, y = scales(panel)
    left, bottom, right, top = box
    if not panel.axes:
        Plot(canvas, box, x, y).draw(panel.marks)
        return
    height = top - bottom - 43
    ticks = min(130, max((canvas.width(text) for _, text in y.ticks(height)), default=0))
    label = LINE_HEIGHT * len(canvas.wrapped(panel.y_label, height + 6, 2)) if panel.y_label else 0
    has_legend = any(isinstance(mark, Line) and mark.label for mark in panel.marks)
    area = (left + label + ticks + 9, bottom + 37, right - (LEGEND_WIDTH if has_legend else 10), top - 6)
    plot = Plot(canvas, area, x, y)
    plot.draw(panel.marks)
    plot.frame()
    plot.x_axis(panel.x_label)
    plot.y_axis(panel.y_label, left)
