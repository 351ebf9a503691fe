"""Choosing an axis's ticks, so that their labels fit."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import ceil, floor, log10

from matplotlib.ticker import MaxNLocator

from regpipe.render.drawing.lettering import FONT_SIZE, Room, fitted_apart, width_of

Ticks = dict[float, str]  # each label, by its value

TICK_LENGTH = 2.5
TICK_PAD = 2
_MOST_INTERVALS = 6
_USUAL_INTERVAL = 20
_LEAST_GAP = 4
_NARROWEST_NAME = 18


def side_by_side(limits: tuple[float, float], length: float, overhang: float) -> Ticks:
    """For labels that read along the axis. None sticks out from an end of it by more than `overhang`."""
    return _round_numbers(limits, length, overhang, width_of)


def stacked(limits: tuple[float, float], length: float, overhang: float = FONT_SIZE / 2) -> Ticks:
    """For labels that read across the axis."""
    return _round_numbers(limits, length, overhang, lambda _: FONT_SIZE)


def _round_numbers(
    limits: tuple[float, float], length: float, overhang: float, size_of: Callable[[str], float]
) -> Ticks:
    """The first choice with two or more labels that stand apart, or else a single tick."""
    low, high = limits
    single: Ticks = {}
    for choice in _choices(low, high, length):
        spans = {}
        for value, label in choice.items():
            middle = (value - low) / (high - low) * length
            start = middle - size_of(label) / 2
            end = middle + size_of(label) / 2
            if start >= -overhang and end <= length + overhang:
                spans[value] = (start, end)
        gaps = [start - end for (_, end), (start, _) in pairwise(spans.values())]
        if gaps and min(gaps) >= _LEAST_GAP:
            return {value: choice[value] for value in spans}
        if spans and not single:
            first = next(iter(spans))
            single = {first: choice[first]}
    return single


def _choices(low: float, high: float, length: float) -> Iterator[Ticks]:
    """From the usual number of ticks down to the fewest, and then each of those with some ticks left out."""
    intervals = max(3, min(_MOST_INTERVALS, int(length / _USUAL_INTERVAL)))
    finest = _located(low, high, intervals, least=3)
    yield finest
    for fewer in range(intervals, 1, -1):
        yield _located(low, high, fewer, least=2)
    labelled = list(finest.items())
    for stride in range(2, len(labelled)):
        for first in range(stride):
            yield dict(labelled[first::stride])


def _located(low: float, high: float, intervals: int, least: int) -> Ticks:
    locator = MaxNLocator(intervals, steps=[1, 2, 5, 10], min_n_ticks=least)
    values = [float(value) for value in locator.tick_values(low, high)]
    step = values[1] - values[0]
    return {value: _label(value, step) for value in values if low <= value <= high}


def _label(value: float, step: float) -> str:
    """Each label is the whole number. matplotlib's shared offsets and powers of ten are easy to overlook."""
    if abs(value) < step / 2:
        return "0"
    place = _exponent(step)
    if abs(place) > 4:
        mantissa, _, exponent = f"{value:.{max(0, _exponent(value) - place)}e}".partition("e")
        text = f"{mantissa}e{int(exponent)}"
    else:
        thousands = "," if abs(value) >= 1e4 or place > 2 else ""
        text = f"{value:{thousands}.{max(0, -place)}f}"
    return text.replace("-", "−")


def _exponent(value: float) -> int:
    return floor(log10(abs(value)) + 1e-3)  # a step of 0.1 between large numbers may come out as 0.09999


def names_side_by_side(names: Sequence[str], length: float) -> Ticks:
    """Categories at 0, 1, 2 and so on. Too many to name are numbered, as they stand in the order of their table."""
    each = length / len(names)
    width = each - _LEAST_GAP / 2
    if width >= _NARROWEST_NAME or all(width_of(name) <= width for name in names):
        labels = fitted_apart(names, [Room(width, 2)] * len(names))
        if len(set(labels)) == len(set(names)):
            return dict(enumerate(labels))
    stride = ceil((width_of(str(len(names))) + _LEAST_GAP) / each)
    return {position: str(position + 1) for position in range(0, len(names), stride)}


def names_stacked(names: Sequence[str], width: float) -> Ticks:
    return dict(enumerate(fitted_apart(names, [Room(width)] * len(names))))


def widest(ticks: Ticks) -> float:
    return max(map(width_of, ticks.values()), default=0)
