"""One QR factorisation of a design, from which every model on its columns is solved."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regpipe.inference.cluster_leverage import ClusterLeverage
from regpipe.inference.few_clusters import UNCORRECTED
from regpipe.numerics import moments, precise
from regpipe.study.schema import StandardErrors, WeightKind

_SINGULAR = 1e-12  # NIST's Filip, which must run, is at 2e-10
_REFINE_ABOVE = 1000  # the condition number from which plain QR may fall short of 12 digits
ROUNDING = 1e-27  # of the outcome's sum of squares; an error below this is no error at all
LEVERAGE_ONE = 1 - 1e-10


@dataclass(frozen=True)
class Solution:
    columns: np.ndarray
    b: np.ndarray
    root: np.ndarray  # root @ root.T is the inverse of X'X
    sse: float  # exactly zero for a perfect fit


def blocks(count: int, size: int = 8192) -> list[slice]:
    """Rows to handle together, few enough to fit the processor's cache."""
    return [slice(start, start + size) for start in range(0, count, size)]


def triangle(data: np.ndarray) -> np.ndarray:
    """The R of a QR factorisation, in blocks that fit the processor's cache."""
    rows = max(2048, 8 * data.shape[1])
    if len(data) <= rows:
        return np.asarray(np.linalg.qr(data, "r"))
    return triangle(np.concatenate([np.linalg.qr(data[own], "r") for own in blocks(len(data), rows)]))


def square_triangle(data: np.ndarray) -> np.ndarray:
    """Rows that each count many cases may be fewer than the columns."""
    r = triangle(data)
    return np.pad(r, [(0, r.shape[1] - len(r)), (0, 0)])


def solve_triangle(r: np.ndarray, columns: np.ndarray) -> Solution:
    """From the triangle of [X y] alone, without going back to the cases."""
    count = len(columns)
    own = r[:, [*columns, -1]]
    own = own if count + 1 == len(r) else triangle(own)
    solved = np.linalg.solve(own[:count, :count], np.column_stack([np.eye(count), own[:count, -1]]))
    sse = float(own[count, -1] ** 2)
    return Solution(columns, solved[:, -1], solved[:, :-1], sse * (sse > ROUNDING * float(r[:, -1] @ r[:, -1])))


def null_columns(r: np.ndarray) -> np.ndarray:
    """The columns that take part in an exact linear dependence."""
    norms = np.linalg.norm(r, axis=0)
    _, singular, directions = np.linalg.svd(r / np.where(norms > 0, norms, 1))
    null = directions[np.append(singular, np.zeros(len(directions) - len(singular))) <= _SINGULAR * singular[0]]
    return np.flatnonzero((np.abs(null) > 1e-7).any(axis=0))


@dataclass(frozen=True)
class LeastSquares:
    data: np.ndarray  # [X y], each row times the root of its weight
    r: np.ndarray
    errors: StandardErrors = "classical"
    weight_kind: WeightKind | None = None
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None
    tolerated_size: float = UNCORRECTED  # of a clustered test, before it is corrected

    @property
    def rows(self) -> int:
        return len(self.data)

    @cached_property
    def n(self) -> int:
        """The cases, of which a row may count several."""
        return moments.cases(self.rows, self.weights)

    @property
    def counts(self) -> np.ndarray | None:
        return moments.counts_among(self.weights)

    @property
    def typical_weight(self) -> float:
        """Of one case."""
        return 1 if self.weights is None else float(self.weights.sum()) / self.n

    def per_case(self, totals: np.ndarray) -> np.ndarray:
        return totals if self.counts is None else totals / self.counts

    @property
    def size(self) -> int:
        return self.data.shape[1] - 1

    @property
    def is_sampled(self) -> bool:
        return self.weight_kind == "sampling"

    @cached_property
    def _solved(self) -> dict[bytes, tuple[Solution, np.ndarray | None]]:
        return {}

    @cached_property
    def full(self) -> Solution:
        return self.solve(np.arange(self.size))

    def solve(self, columns: np.ndarray) -> Solution:
        if (key := columns.tobytes()) not in self._solved:
            solution = solve_triangle(self.r, columns)
            scaled_root = solution.root * np.linalg.norm(self.r[:, columns], axis=0)[:, None]
            refine = len(columns) ** 0.5 * np.linalg.norm(scaled_root) > _REFINE_ABOVE
            self._solved[key] = self._refined(solution) if refine else (solution, None)
        return self._solved[key][0]

    def _refined(self, solution: Solution) -> tuple[Solution, np.ndarray]:
        data = self.data if len(solution.columns) == self.size else self.data[:, [*solution.columns, -1]]
        b = solution.b
        for _ in range(4):
            residuals, gradient = precise.residuals_and_gradient(data, b)
            step = solution.root @ (solution.root.T @ gradient)
            b, residuals = b + step, residuals - data @ np.append(step, 0)
            if np.all(np.abs(step) <= 1e-9 * np.abs(b)):  # the next step would be below rounding
                break
        sse = float(residuals @ residuals)
        return replace(solution, b=b, sse=sse * (sse > ROUNDING * float(self.r[:, -1] @ self.r[:, -1]))), residuals

    def times(self, solution: Solution, matrix: np.ndarray) -> np.ndarray:
        """The solution's columns of X times a matrix or vector, without copying them."""
        padded = np.zeros((self.size + 1, *matrix.shape[1:]))
        padded[solution.columns] = matrix
        return (padded.T @ self.data.T).T

    def residuals(self, solution: Solution) -> np.ndarray:
        """Weighted, like the data."""
        refined = self._solved.get(solution.columns.tobytes(), (None, None))[1]
        return self.data[:, -1] - self.times(solution, solution.b) if refined is None else refined

    def basis(self, solution: Solution) -> np.ndarray:
        """Orthonormal columns that span the model."""
        return self.times(solution, solution.root)

    @cached_property
    def _cluster_leverage(self) -> ClusterLeverage | None:
        if self.clusters is None or self.tolerated_size == UNCORRECTED:
            return None
        return ClusterLeverage.of(self.basis(self.full), self.clusters)

    def cluster_leverage_in(self, solution: Solution) -> ClusterLeverage | None:
        full = self._cluster_leverage
        return full and full.rotated(self.r[:-1, solution.columns] @ solution.root)

    def unweighted(self, values: np.ndarray) -> np.ndarray:
        return values if self.weights is None else values / np.sqrt(self.weights)

    def weighted(self, values: np.ndarray) -> np.ndarray:
        return values if self.weights is None else values * np.sqrt(self.weights)

    def on_rows(
        self, rows: np.ndarray, clusters: np.ndarray | None = None, counts: np.ndarray | None = None
    ) -> "LeastSquares | None":
        """The same columns in other cases, or None if those cannot tell the columns apart.

        Where rows count several cases, `counts` says how many of each are taken.
        """
        data = self.data.T.take(rows, axis=1).T
        weights = None if self.weights is None else self.weights[rows]
        if counts is not None and weights is not None:
            data, weights = data * np.sqrt(counts / weights)[:, None], counts
        if moments.cases(len(rows), weights) <= self.size or len(null_columns((r := square_triangle(data))[:, :-1])):
            return None
        if clusters is None and self.clusters is not None:
            clusters = np.unique(self.clusters[rows], return_inverse=True)[1]
        return replace(self, data=data, r=r, weights=weights, clusters=clusters)

    def with_counts(self, counts: np.ndarray) -> "LeastSquares | None":
        """With this many cases of each row."""
        if self.counts is None:
            return self.on_rows(np.repeat(np.arange(self.rows), counts))
        return self.on_rows(np.flatnonzero(counts), counts=counts[counts > 0])

    def without(self, cases: list[int]) -> "LeastSquares | None":
        """A row is listed once for each of its cases that is to go."""
        removed = np.bincount(np.array(cases, int), minlength=self.rows)
        return self.with_counts((1 if self.counts is None else self.counts) - removed)


def leverages(basis: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", basis, basis)
