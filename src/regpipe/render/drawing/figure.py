"""A chart as a Figure, in one style whatever the user's matplotlibrc says."""

import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from regpipe.render.drawing.grid import draw_grid
from regpipe.render.drawing.lettering import FONT_SIZE, font_families
from regpipe.render.drawing.matrix import draw_matrix
from regpipe.render.drawing.ticks import TICK_LENGTH, TICK_PAD
from regpipe.report.charts import Chart, Matrix

_POINTS_PER_INCH = 72
_RULE = 0.6
_STYLE: dict[str, Any] = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # a user's $ is a dollar sign
    "axes.facecolor": "none",
    "axes.linewidth": _RULE,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1,  # otherwise each Axes measures all its text, to find a place for a title
    "xtick.major.pad": TICK_PAD,
    "xtick.major.size": TICK_LENGTH,
    "xtick.major.width": _RULE,
    "ytick.major.pad": TICK_PAD,
    "ytick.major.size": TICK_LENGTH,
    "ytick.major.width": _RULE,
    "lines.scale_dashes": False,
    "lines.solid_capstyle": "butt",
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "legend.frameon": False,
    "legend.handlelength": 2.5,
    "legend.handletextpad": 0.5,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "regpipe",  # the same ids on every run
}


@contextmanager
def drawn(chart: Chart) -> Iterator[Figure]:
    """matplotlib reads its settings again as it saves, so save the figure inside the block."""
    gc.collect(0)  # the last figure holds megabytes of pixels in reference cycles, and a worker collects rarely
    fonts = {"font.family": font_families(chart.texts())}
    with style.context(["default", _STYLE | fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the run says once which font is lacking
        figure = Figure((chart.width, chart.height), dpi=_POINTS_PER_INCH)  # so that display units are points
        if isinstance(chart, Matrix):
            draw_matrix(figure, chart)
        else:
            draw_grid(figure, chart)
        yield figure
