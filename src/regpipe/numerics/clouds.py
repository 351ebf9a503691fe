"""The points and smoothers of plots. A large sample becomes a density, so every case counts at a fixed cost."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from regpipe.numerics import moments
from regpipe.numerics.matrices import rows_by_group

MOST_POINTS = 3000
_BINS = 64
_SPAN = 2 / 3

Piece = tuple[np.ndarray, np.ndarray | None]  # a group's values, and the cases that each counts if not one


@dataclass(frozen=True)
class Cloud:
    x: np.ndarray
    y: np.ndarray
    counts: np.ndarray | None = None  # of the cases in each cell of a grid; None where every case is a point
    smooth: tuple[np.ndarray, np.ndarray] | None = None


@dataclass(frozen=True)
class Box:
    name: str
    summary: tuple[float, ...]  # minimum, quartiles, maximum


class Axis:
    """A variable binned once, for all the plots that show it."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.low = float(values.min())
        self.step = (float(values.max()) - self.low) / (_BINS - 1) or 1.0
        self.bins = ((values - (self.low - self.step / 2)) / self.step).astype(np.int16)


def cloud(x: Axis, y: Axis, weights: np.ndarray | None = None, *, smooth: bool = False) -> Cloud:
    curve = _smoother(x, y, weights) if smooth else None
    if moments.cases(len(x.values), weights) <= MOST_POINTS:
        return Cloud(x.values, y.values, smooth=curve)
    counts = np.bincount(x.bins * np.int16(_BINS) + y.bins, moments.counts_among(weights))
    cells = np.flatnonzero(counts)
    x_bins, y_bins = np.divmod(cells, _BINS)
    return Cloud(x.low + x_bins * x.step, y.low + y_bins * y.step, counts=counts[cells], smooth=curve)


def _smoother(x: Axis, y: Axis, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray] | None:
    """Local lines with tricube weights over the nearest two thirds of the cases, from the means of the bins."""
    bins = x.bins.astype(np.intp)
    mass = np.bincount(bins, weights)
    filled = np.flatnonzero(mass)
    if len(filled) < 3:
        return None
    mass = mass[filled]

    def means_in_bins(values: np.ndarray) -> np.ndarray:
        return np.bincount(bins, values if weights is None else values * weights)[filled] / mass

    at = means_in_bins(x.values)
    height = means_in_bins(y.values)
    if len(filled) < 6:
        return at, height
    offsets = (at[None] - at[:, None]) / x.step
    nearest = np.argsort(np.abs(offsets), axis=1)
    last = np.maximum((np.cumsum(mass[nearest], axis=1) < _SPAN * mass.sum()).sum(axis=1), 3)
    every_bin = np.arange(len(at))
    farthest = nearest[every_bin, last]
    reach = np.abs(offsets[every_bin, farthest]) * 1.05
    kernel = mass * np.clip(1 - np.abs(offsets / reach[:, None]) ** 3, 0, None) ** 3
    s0, s1, s2 = ((kernel * offsets**power).sum(axis=1) for power in range(3))
    return at, (s2 * (kernel @ height) - s1 * ((kernel * offsets) @ height)) / (s0 * s2 - s1**2)


def histogram(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Edges and densities. Scores on a grid get bins that follow it, which avoids a false comb."""
    low = values.min()
    high = values.max()
    count = int(np.clip(2 * moments.cases(len(values), weights) ** (1 / 3), 5, 40))
    steps = np.unique(np.round((values[:2000] - low) / (high - low), 9))
    step = np.diff(steps).min(initial=1)
    if step > 0.002 and np.allclose(steps / step, np.round(steps / step), rtol=0, atol=0.01):
        points = round(1 / step) + 1
        spacing = step * (high - low)
        width = ceil(points / count)
        count = ceil(points / width)
        low = low - spacing / 2
        high = low + count * width * spacing
    heights, edges = np.histogram((values - low) / (high - low), count, (0, 1), weights=weights, density=True)
    return low + edges * (high - low), heights / (high - low)


def split_by(values: np.ndarray, groups: np.ndarray, counts: np.ndarray | None) -> list[Piece]:
    order, starts = rows_by_group(groups)
    members = np.split(order, starts[1:-1])
    return [(values[rows], None if counts is None else counts[rows]) for rows in members]


def boxes(pieces: list[Piece], names: tuple[str, ...]) -> list[Box]:
    return [
        Box(name, tuple(moments.quantiles(*piece, [0, 0.25, 0.5, 0.75, 1]).tolist()))
        for name, piece in zip(names, pieces, strict=True)
    ]
