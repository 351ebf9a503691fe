"""Finding a row that holds the sums, means or SDs of other rows, wherever it stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

EDGE = 8  # rows at the top and bottom, where summaries usually stand, several together
FEWEST = 5  # rows that a summary is taken over
_CHANCE = 1e-4  # that some real case of a file matches a summary as closely
_LARGEST = 200
_MOST_DECIMALS = 8
_BATCH = 30_000  # rows whose arithmetic stays in the processor's cache


@dataclass(frozen=True)
class Summary:
    case: int
    kind: str  # sum, mean or standard deviation
    of: str  # above, below or other


@dataclass(frozen=True)
class _Spans:
    """Rows, each with a stretch of rows that it might summarize. A row is never part of its own summary."""

    cases: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    @property
    def hold_their_cases(self) -> bool:
        """All do, or none."""
        return bool(self.starts[0] <= self.cases[0] < self.stops[0])

    def take(self, chosen: np.ndarray) -> "_Spans":
        return self if chosen.all() else _Spans(self.cases[chosen], self.starts[chosen], self.stops[chosen])


def _spans(cases: np.ndarray, n: int) -> Iterator[_Spans]:
    top, bottom = cases[cases < EDGE], cases[cases >= n - EDGE]
    stretches: list[tuple[Any, Any, Any]] = []
    for batch in np.array_split(cases, len(cases) // _BATCH + 1):
        stretches += [(batch, 0, batch), (batch, batch + 1, n), (batch, 0, n)]
    for skipped in range(1, EDGE - 2):  # other summaries may lie between a row and the data
        stretches += [(top, top + 1 + skipped, n), (bottom, 0, bottom - skipped)]
    for stretch in stretches:
        spans = _Spans(*np.broadcast_arrays(*stretch))
        if len((spans := spans.take(spans.stops - spans.starts >= FEWEST)).cases):
            yield spans


def _margins(cells: np.ndarray) -> np.ndarray:
    """Half of the last decimal place that each cell shows."""
    margins = np.full(len(cells), 0.51 * 10.0**-_MOST_DECIMALS)
    for decimals in reversed(range(_MOST_DECIMALS)):
        margins[cells == cells.round(decimals)] = 0.51 * 10.0**-decimals
    return margins


class _Column:
    def __init__(self, values: np.ndarray) -> None:
        self.values, self.known = values, ~np.isnan(values)
        sample = values[:2000][self.known[:2000]] if self.known[:2000].any() else np.zeros(1)
        low, self.center, high = np.quantile(sample, [0.05, 0.5, 0.95], method="nearest")
        self.range = high - low
        self.is_fraction = self.known & (values != np.rint(values))
        self.fractions = np.count_nonzero(self.is_fraction)
        self._running: dict[int, np.ndarray] = {}

    def _total(self, power: int, spans: _Spans) -> np.ndarray:
        if power not in self._running:
            terms = np.where(self.known, self.values - self.center, 0) ** power if power else self.known
            self._running[power] = np.append(0, np.cumsum(terms))
        running = self._running[power]
        own = running[spans.cases + 1] - running[spans.cases] if spans.hold_their_cases else 0
        return running[spans.stops] - running[spans.starts] - own

    def matches(self, kind: str, spans: _Spans) -> np.ndarray:
        """An empty cell contradicts nothing."""
        count, total, cells = self._total(0, spans), self._total(1, spans), self.values[spans.cases]
        with np.errstate(divide="ignore", invalid="ignore"):
            if kind == "standard deviation":
                expected = np.sqrt((self._total(2, spans) - total**2 / count) / (count - 1))
            else:
                expected = total + self.center * count if kind == "sum" else total / count + self.center
        distance = np.abs(cells - expected) - np.abs(cells) * (1e-4 if kind == "sum" else 1e-9)  # sums get rounded
        is_near = distance <= 0.51
        is_near[is_near] = distance[is_near] <= _margins(cells[is_near])
        return is_near | np.isnan(cells)

    def largest(self) -> np.ndarray:
        """The cases that are large enough to be a sum."""
        cases = np.flatnonzero(np.abs(self.values) > 2 * max(abs(self.center), self.range))
        return cases[np.argsort(-np.abs(self.values[cases]))[:_LARGEST]]


def find_summary(values: list[np.ndarray], is_real: np.ndarray) -> Summary | None:
    """The first in the file, from columns of equal length, among the rows that are not known to be cases."""
    n = len(values[0])
    with np.errstate(over="ignore", invalid="ignore"):
        columns = sorted(map(_Column, values), key=lambda column: -column.fractions)
        edges = np.flatnonzero((np.arange(n) < EDGE) | (np.arange(n) >= n - EDGE))
        # A summary that can be told from a case is large, or else has a fraction.
        large, fractional = np.unique(np.concatenate([edges, *(c.largest() for c in columns)])), np.zeros(n, bool)
        for column in columns:
            fractional |= column.is_fraction
        large, fractional = large[~is_real[large]], np.flatnonzero(fractional & ~is_real)
        suspects = {"sum": large, "mean": fractional, "standard deviation": fractional}
        found = [summary for kind, cases in suspects.items() for summary in _matching(columns, kind, cases, n)]
        return min(found, key=lambda summary: summary.case, default=None) or _dwarfing(columns, large, n)


def _matching(columns: list[_Column], kind: str, cases: np.ndarray, n: int) -> Iterator[Summary]:
    for spans in _spans(cases, n):
        for column in columns:
            if not len((spans := spans.take(column.matches(kind, spans))).cases):
                break
        for i in np.flatnonzero(_are_telling(columns, kind, spans, n)).tolist():
            case, start, stop = int(spans.cases[i]), spans.starts[i], spans.stops[i]
            if not all((column.values == column.values[case]).sum() != 1 for column in columns):  # as others answered
                yield Summary(case, kind, "above" if stop <= case else "below" if start > case else "other")


def _are_telling(columns: list[_Column], kind: str, spans: _Spans, n: int) -> np.ndarray:
    """Whether each match is too close, or too unlike an answer, to be a case's by chance."""
    if not len(cases := spans.cases):
        return np.zeros(0, bool)
    cells = np.array([column.values[cases] for column in columns])
    given, ranges = ~np.isnan(cells), np.array([[column.range or np.nan] for column in columns])
    chance = np.nanprod(np.where(given, np.minimum(1, 4 * np.array(list(map(_margins, cells))) / ranges), 1), axis=0)
    tries = np.where((cases < EDGE) | (cases >= n - EDGE), EDGE + 2, n)
    if kind == "sum":
        sizes = np.array([[max(abs(column.center), column.range)] for column in columns])
        is_whole_total = (spans.stops - spans.starts >= n - 1) & ((cases == 0) | (cases == n - 1))
        is_unlike = ((np.abs(cells) > 3 * sizes) | ~given).all(axis=0) | (is_whole_total & (cells != 0).all(axis=0))
        is_unlike &= (np.abs(cells) > 0).any(axis=0)
    else:
        lone = [column.is_fraction[cases] for column in columns if column.fractions <= 3 and n >= 20]
        is_unlike = np.any([np.zeros(len(cases), bool), *lone], axis=0) & (chance < 0.01)
    return (given.sum(axis=0) > 1) & (is_unlike | (chance * tries < _CHANCE))


def _dwarfing(columns: list[_Column], cases: np.ndarray, n: int) -> Summary | None:
    """A sum that also takes in rows which the study excludes, or which the file no longer has."""
    if n < 20 or not len(cases):
        return None
    cells = np.array([column.values[cases] for column in columns])
    others = np.array([[np.nansum(np.abs(column.values))] for column in columns]) - np.abs(cells)
    is_sum = (cells > 0.9 * others) & (cells < 2 * others)
    found = cases[(is_sum | np.isnan(cells)).all(axis=0) & (is_sum.sum(axis=0) > 1)]
    return Summary(int(found[0]), "sum", "other") if len(found) else None
