"""Refitting on resamples without touching the cases again.

The cross-products of a resample are a weighted sum of those of its units: cases, clusters or folds. They are taken
on orthonormal columns, where they lie near the identity, so that Cholesky's method loses no accuracy.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from regpipe.models.linear.least_squares import LeastSquares
from regpipe.numerics.matrices import rows_by_group, triangle

CHUNK_CELLS = 1_000_000
_KEPT_CELLS = 30_000_000
_LOOPED_UNITS = 20_000
_PIVOT = 1e-9


class Units:
    """`groups` numbers the units from 0; without it each case is one. `extras` are further columns to total."""

    def __init__(self, system: LeastSquares, groups: np.ndarray | None, extras: np.ndarray | None = None) -> None:
        self.system = system
        self.size = system.size + 1
        self._extras = np.empty((system.rows, 0)) if extras is None else extras
        self.order = None  # of the rows, by unit
        self._starts = None  # of each unit, in that order
        if groups is not None:
            self.order, self._starts = rows_by_group(groups)
            self._extras = self._extras[self.order]
        self._columns = _orthonormal_columns(system)
        if self.order is not None:
            for column in self._columns.T:  # one at a time, to spare a second copy
                column[:] = column.take(self.order)
        self.count = system.rows if self._starts is None else len(self._starts) - 1
        # Where a unit is a row that counts several cases, it is those that are drawn or left out.
        self.cases = system.design.counts if groups is None else None
        self._upper = np.triu_indices(self.size)
        self.width = len(self._upper[0]) + self._extras.shape[1]
        self._kept = list(self._compute()) if self.count * self.width <= _KEPT_CELLS else None

    def chunks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """The sums of each unit, a row for each, some units at a time."""
        return iter(self._kept) if self._kept else self._compute()

    def _compute(self) -> Iterator[tuple[slice, np.ndarray]]:
        step = max(1, CHUNK_CELLS // self.width)
        for first in range(0, self.count, step):
            units = slice(first, min(first + step, self.count))
            if self._starts is None:
                yield units, self._products(units)
                continue
            starts = self._starts[units.start : units.stop + 1]
            if self.count <= _LOOPED_UNITS:
                yield units, np.array([self._sums(slice(*ends)) for ends in itertools.pairwise(starts)])
            else:
                yield units, np.add.reduceat(self._products(slice(starts[0], starts[-1])), starts[:-1] - starts[0])

    def _products(self, rows: slice) -> np.ndarray:
        columns = np.ascontiguousarray(self._columns[rows].T)
        products = [columns[i] * columns[i:] for i in range(self.size)]
        return np.concatenate([*products, self._extras[rows].T]).T

    def _sums(self, rows: slice) -> np.ndarray:
        columns = self._columns[rows]
        return np.append((columns.T @ columns)[self._upper], self._extras[rows].sum(axis=0))

    def rows_of(self, unit: int) -> np.ndarray:
        assert self.order is not None and self._starts is not None
        return self.order[self._starts[unit] : self._starts[unit + 1]]

    def whole(self) -> np.ndarray:
        return np.sum([sums.sum(axis=0) for _, sums in self.chunks()], axis=0)

    def resamples(self, count: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches of bootstrap resamples: how often each unit was drawn, and the totals."""
        batch = int(np.clip(CHUNK_CELLS // max(self.count, self.size**2), 24, 250))
        for first in range(0, count, batch):
            times = self._draw(min(batch, count - first), rng)
            shares = times if self.cases is None else times / self.cases
            yield times, np.sum([shares[:, units].astype(float) @ sums for units, sums in self.chunks()], axis=0)

    def _draw(self, resamples: int, rng: np.random.Generator) -> np.ndarray:
        if self.cases is not None:
            return rng.multinomial(self.system.n, self.cases / self.system.n, resamples)
        times = np.empty((resamples, self.count), np.uint8)
        for row in times:
            row[:] = np.bincount(rng.integers(self.count, size=self.count), minlength=self.count)
        return times

    def extras(self, totals: np.ndarray) -> np.ndarray:
        return totals[:, len(self._upper[0]) :]

    def factors(self, totals: np.ndarray) -> np.ndarray:
        """Upper Cholesky factors of the cross-products; all NaN for one that cannot tell the columns apart."""
        factors = np.zeros((len(totals), self.size, self.size))
        factors[:, *self._upper] = totals[:, : len(self._upper[0])]
        for i in range(self.size):
            row = factors[:, i, i:] - (factors[:, None, :i, i] @ factors[:, :i, i:])[:, 0]
            # A lost pivot is a lost column, except in the last place, where it is a perfect fit.
            lost = np.nan if i < self.size - 1 else np.inf
            pivot = np.where(row[:, 0] > _PIVOT, row[:, 0], lost)
            factors[:, i, i:] = row / np.sqrt(pivot)[:, None]
        factors[np.isnan(factors[:, -1, -1])] = np.nan
        return factors

    def shifts(self, factors: np.ndarray) -> np.ndarray:
        """How far each resample's coefficients lie from the sample's."""
        solved = factors[:, :-1, -1] * self.system.r[-1, -1]
        for i in reversed(range(self.size - 1)):
            solved[:, i] -= np.einsum("bj,bj->b", factors[:, i, i + 1 : -1], solved[:, i + 1 :])
            solved[:, i] /= factors[:, i, i]
        return solved @ self.system.full.root.T

    def leave_one_out(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The totals without each unit, and the number of ways to leave that one out."""
        whole = self.whole()
        for units, sums in self.chunks():
            if self.cases is None:
                yield whole - sums, np.ones(len(sums))
            else:
                yield whole - sums / self.cases[units, None], self.cases[units]

    def shifts_without_each(self) -> np.ndarray:
        return np.concatenate([self.shifts(self.factors(totals)) for totals, _ in self.leave_one_out()])


def _orthonormal_columns(system: LeastSquares) -> np.ndarray:
    """The basis, and the residuals as a last column. Times the triangle, they give [X y] back."""
    columns = system.times(system.full, np.column_stack([system.full.root, np.zeros(system.size)]))
    if system.full.sse:
        columns[:, -1] = system.residuals(system.full) / system.r[-1, -1]
    return columns


def cluster_jackknife(system: LeastSquares) -> np.ndarray | None:
    """A root of CR3, the clustered form of HC3. None if some cluster alone determines a coefficient."""
    units = Units(system, system.design.clusters)
    shifts = units.shifts_without_each()
    if np.isnan(shifts).any():
        return None
    return triangle(shifts).T * np.sqrt((units.count - 1) / units.count)
