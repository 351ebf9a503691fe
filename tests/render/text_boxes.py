"""Where matplotlib puts each text of a chart."""

from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from regpipe.render.drawing.figure import drawn


def shown_texts(chart):
    """Each text with its box, and then the figure's box, in pixels at 300 dpi."""
    with drawn(chart) as figure:
        figure.set_dpi(300)
        FigureCanvasAgg(figure).draw()
        without_axes = [axes for axes in figure.axes if not axes.axison]
        hidden = [text for axes in without_axes for text in axes.xaxis.findobj(Text) + axes.yaxis.findobj(Text)]
        texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in hidden]
        return [(text.get_text(), text.get_window_extent()) for text in texts], figure.bbox.frozen()


def clipped_or_overlapping(chart):
    texts, page = shown_texts(chart)
    inks = [(text, box.padded(-2)) for text, box in texts]  # a box has some air around its letters
    clipped = [text for text, box in inks if not (page.contains(*box.min) and page.contains(*box.max))]
    overlapping = [(one, other) for (one, box), (other, other_box) in combinations(inks, 2) if box.overlaps(other_box)]
    return clipped + overlapping
