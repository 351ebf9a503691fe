"""One QR factorisation of a design, from which every model on its columns is solved."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regpipe.data.sample.design import Design
from regpipe.inference.cluster_leverage import ClusterLeverage
from regpipe.models.estimator import Errors
from regpipe.numerics import moments, precise
from regpipe.numerics.matrices import null_columns, square_triangle, squared_lengths, triangle

_REFINE_ABOVE = 1000  # the condition number from which plain QR may fall short of 12 digits
ROUNDING = 1e-27  # of the outcome's sum of squares; an error below this is no error at all
LEVERAGE_ONE = 1 - 1e-10


@dataclass(frozen=True)
class Solution:
    columns: np.ndarray
    b: np.ndarray
    root: np.ndarray  # root @ root.T is the inverse of X'X
    sse: float  # exactly zero for a perfect fit


def solve_triangle(r: np.ndarray, columns: np.ndarray) -> Solution:
    """From the triangle of [X y] alone, without going back to the cases."""
    count = len(columns)
    reduced = r[:, [*columns, -1]]
    if count + 1 != len(r):
        reduced = triangle(reduced)
    solved = np.linalg.solve(reduced[:count, :count], np.column_stack([np.eye(count), reduced[:count, -1]]))
    sse = _beyond_rounding(float(reduced[count, -1] ** 2), r)
    return Solution(columns, b=solved[:, -1], root=solved[:, :-1], sse=sse)


def _beyond_rounding(sse: float, r: np.ndarray) -> float:
    return sse if sse > ROUNDING * float(r[:, -1] @ r[:, -1]) else 0.0


@dataclass(frozen=True)
class LeastSquares:
    names: tuple[str, ...]  # of the columns of X
    data: np.ndarray  # [X y], each row times the root of its weight
    r: np.ndarray
    design: Design
    errors: Errors

    @property
    def rows(self) -> int:
        return len(self.data)

    @cached_property
    def n(self) -> int:
        """The cases, of which a row may count several."""
        return moments.cases(self.rows, self.design.counts)

    @property
    def size(self) -> int:
        return self.data.shape[1] - 1

    @property
    def typical_weight(self) -> float:
        """Of one case."""
        return 1 if self.design.weights is None else float(self.design.weights.sum()) / self.n

    def per_case(self, totals: np.ndarray) -> np.ndarray:
        return totals if self.design.counts is None else totals / self.design.counts

    def unweighted(self, values: np.ndarray) -> np.ndarray:
        return values if self.design.weights is None else values / np.sqrt(self.design.weights)

    def weighted(self, values: np.ndarray) -> np.ndarray:
        return values if self.design.weights is None else values * np.sqrt(self.design.weights)

    def outcome(self) -> np.ndarray:
        """Unweighted."""
        return self.unweighted(self.data[:, -1])

    @cached_property
    def _solved(self) -> dict[bytes, Solution]:
        return {}

    @cached_property
    def _refined_residuals(self) -> dict[bytes, np.ndarray]:
        return {}

    @cached_property
    def full(self) -> Solution:
        return self.solve(np.arange(self.size))

    def solve(self, columns: np.ndarray) -> Solution:
        key = columns.tobytes()
        if key not in self._solved:
            solution = solve_triangle(self.r, columns)
            if self._condition(solution) > _REFINE_ABOVE:
                solution, self._refined_residuals[key] = self._refined(solution)
            self._solved[key] = solution
        return self._solved[key]

    def _condition(self, solution: Solution) -> float:
        """A bound on the condition number of the solution's columns, each scaled to length 1."""
        scaled_root = solution.root * np.linalg.norm(self.r[:, solution.columns], axis=0)[:, None]
        return len(solution.columns) ** 0.5 * np.linalg.norm(scaled_root)

    def _refined(self, solution: Solution) -> tuple[Solution, np.ndarray]:
        data = self.data if len(solution.columns) == self.size else self.data[:, [*solution.columns, -1]]
        b = solution.b
        for _ in range(4):
            residuals, gradient = precise.residuals_and_gradient(data, b)
            step = solution.root @ (solution.root.T @ gradient)
            b = b + step
            residuals = residuals - data @ np.append(step, 0)
            if np.all(np.abs(step) <= 1e-9 * np.abs(b)):  # the next step would be below rounding
                break
        sse = _beyond_rounding(float(residuals @ residuals), self.r)
        return replace(solution, b=b, sse=sse), residuals

    def times(self, solution: Solution, matrix: np.ndarray) -> np.ndarray:
        """The solution's columns of X times a matrix or vector, without copying them."""
        padded = np.zeros((self.size + 1, *matrix.shape[1:]))
        padded[solution.columns] = matrix
        return (padded.T @ self.data.T).T

    def residuals(self, solution: Solution) -> np.ndarray:
        """Weighted, like the data."""
        refined = self._refined_residuals.get(solution.columns.tobytes())
        return self.data[:, -1] - self.times(solution, solution.b) if refined is None else refined

    def basis(self, solution: Solution) -> np.ndarray:
        """Orthonormal columns that span the model."""
        return self.times(solution, solution.root)

    def leverages(self, basis: np.ndarray) -> np.ndarray:
        """Of one case of each row."""
        return self.per_case(squared_lengths(basis))

    @cached_property
    def _cluster_leverage(self) -> ClusterLeverage | None:
        if self.design.clusters is None or not self.errors.corrects_few_clusters:
            return None
        return ClusterLeverage.of(self.basis(self.full), self.design.clusters)

    def cluster_leverage_in(self, solution: Solution) -> ClusterLeverage | None:
        if self._cluster_leverage is None:
            return None
        return self._cluster_leverage.rotated(self.r[:-1, solution.columns] @ solution.root)

    def on_rows(
        self, rows: np.ndarray, clusters: np.ndarray | None = None, counts: np.ndarray | None = None
    ) -> "LeastSquares | None":
        """The same columns in other cases, which have no order. None if those cannot tell the columns apart.

        Where rows count several cases, `counts` says how many of each are taken.
        """
        data = self.data.T.take(rows, axis=1).T
        weights = None if self.design.weights is None else self.design.weights[rows]
        if counts is not None and weights is not None:
            data = data * np.sqrt(counts / weights)[:, None]
            weights = counts
        if moments.cases(len(rows), weights) <= self.size:
            return None
        r = square_triangle(data)
        if len(null_columns(r[:, :-1])):
            return None
        if clusters is None and self.design.clusters is not None:
            clusters = np.unique(self.design.clusters[rows], return_inverse=True)[1]
        design = replace(self.design, weights=weights, clusters=clusters, order=None)
        return replace(self, data=data, r=r, design=design)

    def with_counts(self, counts: np.ndarray) -> "LeastSquares | None":
        """With this many cases of each row."""
        if self.design.counts is None:
            return self.on_rows(np.repeat(np.arange(self.rows), counts))
        return self.on_rows(np.flatnonzero(counts), counts=counts[counts > 0])

    def without(self, cases: list[int]) -> "LeastSquares | None":
        """A row is listed once for each of its cases that is to go."""
        present = 1 if self.design.counts is None else self.design.counts
        return self.with_counts(present - np.bincount(np.array(cases, int), minlength=self.rows))
