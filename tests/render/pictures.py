"""A published figure as a reader sees it: frames and ink from its PNG, and words from its PDF."""

import re
from dataclasses import dataclass

import numpy as np
from render.readers import pdf_words, pixels
from scipy import ndimage

PIXELS_PER_POINT = 300 / 72
_BLACK = 50
_INK = 235
_NARROWEST_FRAME = 140  # pixels
_LOWEST_FRAME = 80
_TICK_MIDDLE = 7  # pixels from its axis
_SMALLEST_DOT = 7  # pixels across; no line or letter is as thick


@dataclass(frozen=True)
class Frame:
    """A panel's left and lower axis, in pixels from the top left."""

    left: float
    top: int
    right: int
    bottom: float


class Picture:
    def __init__(self, path):
        self.shades = pixels(path.with_suffix(".png").read_bytes())
        self.words = [_in_pixels(word) for word in pdf_words(path.with_suffix(".pdf"))]
        self._black = self.shades < _BLACK
        self.frames = self._find_frames()

    def _find_frames(self):
        """In reading order. A frame has its corner where a long black line upwards meets one to the right."""
        rightwards = ndimage.minimum_filter1d(
            self._black, _NARROWEST_FRAME, axis=1, origin=-_NARROWEST_FRAME // 2, mode="constant"
        )
        upwards = ndimage.minimum_filter1d(
            self._black, _LOWEST_FRAME, axis=0, origin=_LOWEST_FRAME // 2 - 1, mode="constant"
        )
        frames = []
        for rows, columns in ndimage.find_objects(ndimage.label(rightwards & upwards)[0]):
            width = np.argmin(self._black[rows.start, columns.start :])
            height = np.argmin(self._black[rows.start :: -1, columns.start])
            left = (columns.start + columns.stop - 1) / 2
            bottom = (rows.start + rows.stop - 1) / 2
            frames.append(Frame(left, rows.start - height, columns.start + width, bottom))
        return frames

    def _words_in(self, left, top, right, bottom):
        return [word for word in self.words if left < word.x < right and top < word.y < bottom]

    def words_inside(self, frame):
        return self._words_in(frame.left, frame.top - 20, frame.right, frame.bottom)

    def title(self, frame):
        return _joined(self._words_in(frame.left, frame.top - 60, frame.right, frame.top))

    def x_label(self, frame):
        return _joined(self._words_in(frame.left, frame.bottom + 60, frame.right, frame.bottom + 150))

    def _left_of(self, frame):
        others = [other.right + 20 for other in self.frames if other.bottom == frame.bottom and other.left < frame.left]
        return self._words_in(max(others, default=0), frame.top - 10, frame.left, frame.bottom + 10)

    def y_label(self, frame):
        """It is turned, so that it stands clear of the ticks' labels."""
        ticks = [word for _, words in self._y_ticks(frame) for word in words]
        return _joined(word for word in self._left_of(frame) if word not in ticks)

    def _y_ticks(self, frame):
        marks = _middles(self._black[:, round(frame.left) - _TICK_MIDDLE], frame.top - 2, frame.bottom + 3)
        upright = [
            word for word in self._left_of(frame) if abs(word.bottom - word.top - _line_height(self.words)) < 0.5
        ]
        return [(mark, [word for word in upright if abs(word.y - mark) < 12]) for mark in reversed(marks)]

    def y_ticks(self, frame):
        """The text at each tick's pixel, from the bottom up."""
        return {mark: _joined(words) for mark, words in self._y_ticks(frame)}

    def x_ticks(self, frame):
        marks = _middles(self._black[round(frame.bottom) + _TICK_MIDDLE], frame.left - 2, frame.right + 2)
        words = self._words_in(frame.left - 5, frame.bottom, frame.right + 5, frame.bottom + 60)
        return dict(zip(marks, (word.text for word in words), strict=True))

    def share_inked(self, x, y):
        """Of these places, in pixels. A smoother's white edge may hide the very middle of a dot."""
        columns = np.rint(x).astype(int)
        rows = np.rint(y).astype(int)
        around = np.arange(-3, 4)
        patches = self.shades[rows[:, None, None] + around[:, None], columns[:, None, None] + around]
        return np.mean(patches.min(axis=(1, 2)) < _INK)

    def solid_areas(self, frame):
        """The x and y of the pixels that lie well inside a dot, bar, box or band."""
        left = round(frame.left) + 2
        inside = self.shades[frame.top : round(frame.bottom) - 1, left : frame.right]
        rows, columns = np.nonzero(ndimage.maximum_filter(inside, _SMALLEST_DOT, mode="constant", cval=255) < _INK)
        return columns + left, rows + frame.top


def _in_pixels(word):
    return word._replace(
        **{edge: getattr(word, edge) * PIXELS_PER_POINT for edge in ("left", "top", "right", "bottom")}
    )


def _joined(words):
    return " ".join(word.text for word in words)


def _line_height(words):
    return next(word.bottom - word.top for word in words if re.search(r"\d", word.text))


def _middles(is_black, start, stop):
    runs = [run for (run,) in ndimage.find_objects(ndimage.label(is_black)[0])]
    middles = [(run.start + run.stop - 1) / 2 for run in runs]
    return [middle for middle in middles if start <= middle <= stop]


def scale(ticks):
    """From values to pixels, as the ticks' labels promise. They must grow to the right or upwards."""
    values = [float(text.replace("−", "-").replace(",", "")) for text in ticks.values()]
    assert len(values) > 1 and values == sorted(set(values))
    line = np.polynomial.Polynomial.fit(values, list(ticks), 1)
    assert np.allclose(line(np.array(values)), list(ticks), atol=1.5)
    return lambda value: line(np.asarray(value, float))
