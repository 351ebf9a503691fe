"""Charts as greyscale images: a PNG at print resolution, and on request SVG and PDF."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from regpipe.render.drawing.figure import drawn
from regpipe.report.charts import Chart

DPI = 300
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def png(chart: Chart) -> bytes:
    """Through Pillow, since savefig would write four channels where one will do."""
    with drawn(chart) as figure:
        figure.set_dpi(DPI)
        figure.set_size_inches(round(chart.width * DPI) / DPI, round(chart.height * DPI) / DPI)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    greys = np.asarray(canvas.buffer_rgba())[:, :, 0]
    output = io.BytesIO()
    Image.fromarray(greys).save(output, "PNG", dpi=(DPI, DPI), compress_level=2)
    return output.getvalue()


def vector(chart: Chart, kind: str) -> bytes:
    output = io.BytesIO()
    with drawn(chart) as figure:
        figure.savefig(output, format=kind, metadata=_UNDATED[kind])
    return output.getvalue()
