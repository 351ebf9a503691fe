"""Finding a row that holds the sums, means or SDs of other rows, wherever it stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

EDGE = 8  # rows at the top and bottom, where summaries usually stand, several together
FEWEST = 5  # rows that a summary is taken over
_CHANCE = 1e-4  # that some real case of a file matches a summary as closely
_LARGEST = 200
_SAMPLED = 2000  # rows that show a column's usual values
_MOST_DECIMALS = 8
_BATCH = 30_000  # rows whose arithmetic stays in the processor's cache


@dataclass(frozen=True)
class Summary:
    case: int
    kind: str  # sum, mean or standard deviation
    of: str  # above, below or other
    is_exact: bool = True  # or else only of that size


@dataclass(frozen=True)
class _Spans:
    """Rows, each with a stretch of rows that it might summarize. A row is never part of its own summary."""

    cases: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    def __len__(self) -> int:
        return len(self.cases)

    @property
    def hold_their_cases(self) -> bool:
        """All do, or none."""
        return bool(self.starts[0] <= self.cases[0] < self.stops[0])

    def take(self, chosen: np.ndarray) -> "_Spans":
        return self if chosen.all() else _Spans(self.cases[chosen], self.starts[chosen], self.stops[chosen])


def _spans(cases: np.ndarray, n: int) -> Iterator[_Spans]:
    top = cases[cases < EDGE]
    bottom = cases[cases >= n - EDGE]
    stretches: list[tuple[Any, Any, Any]] = []
    for batch in np.array_split(cases, len(cases) // _BATCH + 1):
        stretches += [(batch, 0, batch), (batch, batch + 1, n), (batch, 0, n)]
    for skipped in range(1, EDGE - 2):  # other summaries may lie between a row and the data
        stretches += [(top, top + 1 + skipped, n), (bottom, 0, bottom - skipped)]
    for stretch in stretches:
        spans = _Spans(*np.broadcast_arrays(*stretch))
        spans = spans.take(spans.stops - spans.starts >= FEWEST)
        if len(spans):
            yield spans


def _is_at_edge(cases: np.ndarray, n: int) -> np.ndarray:
    return (cases < EDGE) | (cases >= n - EDGE)


def _margins(cells: np.ndarray) -> np.ndarray:
    """Half of the last decimal place that each cell shows."""
    margins = np.full(len(cells), 0.51 * 10.0**-_MOST_DECIMALS)
    for decimals in reversed(range(_MOST_DECIMALS)):
        margins[cells == cells.round(decimals)] = 0.51 * 10.0**-decimals
    return margins


class _Column:
    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.known = ~np.isnan(values)
        sample = values[:_SAMPLED][self.known[:_SAMPLED]]
        low, middle, high = np.quantile(sample if len(sample) else [0.0], [0.05, 0.5, 0.95], method="nearest")
        self.center = middle
        self.range = high - low
        self.size = max(abs(self.center), self.range)
        self.is_fraction = self.known & (values != np.rint(values))
        self.fractions = np.count_nonzero(self.is_fraction)
        self._running: dict[int, np.ndarray] = {}

    def _total(self, power: int, spans: _Spans) -> np.ndarray:
        if power not in self._running:
            terms = np.where(self.known, self.values - self.center, 0) ** power if power else self.known
            self._running[power] = np.append(0, np.cumsum(terms))
        running = self._running[power]
        total = running[spans.stops] - running[spans.starts]
        if spans.hold_their_cases:
            return total - (running[spans.cases + 1] - running[spans.cases])
        return total

    def matches(self, kind: str, spans: _Spans) -> np.ndarray:
        """An empty cell contradicts nothing."""
        count = self._total(0, spans)
        total = self._total(1, spans)
        cells = self.values[spans.cases]
        with np.errstate(divide="ignore", invalid="ignore"):
            if kind == "sum":
                expected = total + self.center * count
            elif kind == "mean":
                expected = total / count + self.center
            else:
                expected = np.sqrt((self._total(2, spans) - total**2 / count) / (count - 1))
        tolerance = 1e-4 if kind == "sum" else 1e-9  # sums get rounded
        distance = np.abs(cells - expected) - np.abs(cells) * tolerance
        is_near = distance <= 0.51
        is_near[is_near] = distance[is_near] <= _margins(cells[is_near])
        return is_near | np.isnan(cells)

    def largest(self) -> np.ndarray:
        """The cases that are large enough to be a sum."""
        cases = np.flatnonzero(np.abs(self.values) > 2 * self.size)
        return cases[np.argsort(-np.abs(self.values[cases]))[:_LARGEST]]


def find_summary(values: list[np.ndarray], is_real: np.ndarray) -> Summary | None:
    """The first in the file, from columns of equal length, among the rows that are not known to be cases."""
    n = len(values[0])
    with np.errstate(over="ignore", invalid="ignore"):
        columns = sorted(map(_Column, values), key=lambda column: -column.fractions)
        edges = np.flatnonzero(_is_at_edge(np.arange(n), n))
        # A summary that can be told from a case is large, or else has a fraction.
        large = np.unique(np.concatenate([edges, *(column.largest() for column in columns)]))
        large = large[~is_real[large]]
        has_fraction = np.zeros(n, bool)
        for column in columns:
            has_fraction |= column.is_fraction
        fractional = np.flatnonzero(has_fraction & ~is_real)
        suspects = {"sum": large, "mean": fractional, "standard deviation": fractional}
        found = [summary for kind, cases in suspects.items() for summary in _matching(columns, kind, cases, n)]
        if found:
            return min(found, key=lambda summary: summary.case)
        return _dwarfing(columns, large, n)


def _matching(columns: list[_Column], kind: str, cases: np.ndarray, n: int) -> Iterator[Summary]:
    for spans in _spans(cases, n):
        for column in columns:
            spans = spans.take(column.matches(kind, spans))
            if not len(spans):
                break
        for i in np.flatnonzero(_are_telling(columns, kind, spans, n)).tolist():
            case = int(spans.cases[i])
            # A row whose every value is also someone else's is an answer.
            if any((column.values == column.values[case]).sum() == 1 for column in columns):
                yield Summary(case, kind, _side(case, spans.starts[i], spans.stops[i]))


def _side(case: int, start: int, stop: int) -> str:
    """Where a stretch of rows lies, as seen from a case."""
    if stop <= case:
        return "above"
    return "below" if start > case else "other"


def _are_telling(columns: list[_Column], kind: str, spans: _Spans, n: int) -> np.ndarray:
    """Whether each match is too close, or too unlike an answer, to be a case's by chance."""
    if not len(spans):
        return np.zeros(0, bool)
    cases = spans.cases
    cells = np.array([column.values[cases] for column in columns])
    given = ~np.isnan(cells)
    ranges = np.array([[column.range or np.nan] for column in columns])
    margins = np.array([_margins(of_column) for of_column in cells])
    chance_by_cell = np.minimum(1, 4 * margins / ranges)
    chance = np.nanprod(np.where(given, chance_by_cell, 1), axis=0)
    tries = np.where(_is_at_edge(cases, n), EDGE + 2, n)
    if kind == "sum":
        sizes = np.array([[column.size] for column in columns])
        is_large = ((np.abs(cells) > 3 * sizes) | ~given).all(axis=0)
        is_whole_total = (spans.stops - spans.starts >= n - 1) & ((cases == 0) | (cases == n - 1))
        is_unlike = is_large | (is_whole_total & (cells != 0).all(axis=0))
        is_unlike &= (np.abs(cells) > 0).any(axis=0)
    else:
        has_lone_fraction = np.zeros(len(cases), bool)
        for column in columns:
            if column.fractions <= 3 and n >= 20:
                has_lone_fraction |= column.is_fraction[cases]
        is_unlike = has_lone_fraction & (chance < 0.01)
    return (given.sum(axis=0) > 1) & (is_unlike | (chance * tries < _CHANCE))


def _dwarfing(columns: list[_Column], cases: np.ndarray, n: int) -> Summary | None:
    """A sum that also takes in rows which the study excludes, or which the file no longer has."""
    if n < 20 or not len(cases):
        return None
    cells = np.array([column.values[cases] for column in columns])
    others = np.array([[np.nansum(np.abs(column.values))] for column in columns]) - np.abs(cells)
    is_sum = (cells > 0.9 * others) & (cells < 2 * others)
    found = cases[(is_sum | np.isnan(cells)).all(axis=0) & (is_sum.sum(axis=0) > 1)]
    return Summary(int(found[0]), "sum", "other", is_exact=False) if len(found) else None
