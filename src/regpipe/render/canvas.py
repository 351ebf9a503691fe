"""Lines, dots and text on any matplotlib renderer. Figure and Axes would take five times as long to draw a report."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from regpipe.render import fonts

FONT_SIZE = 8
LINE_HEIGHT = 9.5


@cache
def _font(unusual: frozenset[str]) -> FontProperties:
    families = []
    for file in fonts.fallbacks(unusual)[0]:
        font_manager.fontManager.addfont(file)
        families.append(font_manager.get_font(file).family_name)
    return FontProperties(family=["DejaVu Sans", *families], size=FONT_SIZE)


class Canvas:
    """Takes positions in points from the lower left, and shades from 0 (black) to 1 (white)."""

    def __init__(self, renderer: RendererBase) -> None:
        self._renderer, self._scale = renderer, float(np.asarray(renderer.points_to_pixels(1.0)))
        self._to_pixels = Affine2D().scale(self._scale)
        self._widths: dict[str, float] = {}
        self.clip: tuple[float, float, float, float] | None = None

    def _pen(self, shade: float, width: float) -> GraphicsContextBase:
        pen = self._renderer.new_gc()
        pen.set_foreground((shade, shade, shade, 1.0), isRGBA=True)
        pen.set_linewidth(width)
        if self.clip:
            pen.set_clip_rectangle(Bbox.from_extents(*(edge * self._scale for edge in self.clip)))
        return pen

    def line(self, x: Any, y: Any, shade: float = 0, width: float = 0.6, dashes: Sequence[float] | None = None) -> None:
        """NaN lifts the pen."""
        pen = self._pen(shade, width)
        pen.set_dashes(0, dashes)
        self._renderer.draw_path(pen, Path(np.column_stack([x, y])), self._to_pixels)
        pen.restore()

    def polygon(self, x: Any, y: Any, fill: float, edge: float | None = None, opacity: float = 1) -> None:
        pen, corners = self._pen(edge or 0, 0 if edge is None else 0.5), np.column_stack([x, y])
        outline = Path(np.concatenate([corners, corners[:1]]), closed=True)
        self._renderer.draw_path(pen, outline, self._to_pixels, (fill, fill, fill, opacity))
        pen.restore()

    def dots(self, x: Any, y: Any, radius: float, shade: float, opacity: float = 1) -> None:
        pen, size = self._pen(shade, 0), Affine2D().scale(radius * self._scale)
        centers = Path(np.column_stack([x, y]))
        self._renderer.draw_markers(pen, Path.unit_circle(), size, centers, self._to_pixels, (*[shade] * 3, opacity))  # type: ignore[arg-type]
        pen.restore()

    def width(self, text: str) -> float:
        if text not in self._widths:
            font = _font(fonts.unusual_characters([text]))
            self._widths[text] = self._renderer.get_text_width_height_descent(text, font, False)[0] / self._scale
        return self._widths[text]

    def text(self, x: float, y: float, text: str, align: float = 0.5, upright: bool = False) -> None:
        """`align` is the share of the text before the point. It is never read as mathematics."""
        if not text.strip():
            return
        along, across = self.width(text) * align, FONT_SIZE * 0.35
        x, y = (x + across, y - along) if upright else (x - along, y - across)
        y = y * self._scale
        y = self._renderer.get_canvas_width_height()[1] - y if self._renderer.flipy() else y
        pen = self._pen(0, 0)
        self._renderer.draw_text(pen, x * self._scale, y, text, _font(fonts.unusual_characters([text])), 90 * upright)
        pen.restore()

    def wrapped(self, text: str, room: float, most_lines: int) -> list[str]:
        """Broken at spaces, and cut short with an ellipsis where it still does not fit."""
        if self.width(text) <= room:
            return [text]
        lines = [""]
        for word in text.split():
            joined = f"{lines[-1]} {word}".lstrip()
            if lines[-1] and len(lines) < most_lines and self.width(joined) > room:
                lines.append(word)
            else:
                lines[-1] = joined
        return [self._shortened(line, room) for line in lines]

    def _shortened(self, text: str, room: float) -> str:
        width = self.width(text)
        return text if width <= room else text[: max(1, int(len(text) * room / width) - 2)].rstrip() + "…"
