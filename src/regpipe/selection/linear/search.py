"""Backward, forward and stepwise searches, on the triangle of the design alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from regpipe.models.linear.least_squares import ROUNDING, LeastSquares, solve_triangle
from regpipe.models.linear.standard_errors import estimates_of
from regpipe.numerics import distributions
from regpipe.numerics.matrices import squared_lengths
from regpipe.selection.space import Space, toggled
from regpipe.study.schema import SelectionSpec

TIE = 1e-10


@dataclass(frozen=True)
class Moves:
    """Those that are open at one point of a search, removals first."""

    sse: float  # of the model as it stands
    size: int
    terms: np.ndarray
    adds: np.ndarray
    widths: np.ndarray
    gains: np.ndarray  # the sum of squares that each term holds, or would bring
    sse_after: np.ndarray


@dataclass(frozen=True)
class Round:
    moves: Moves
    scores: np.ndarray  # the criterion after each move, or the log of its p
    taken: int | None  # a position among the moves


# The log p of each of some terms, in the model with the chosen ones.
TermTests = Callable[[np.ndarray, Sequence[int]], list[float]]


def robust_tests(system: LeastSquares, space: Space) -> TermTests:
    def log_p(chosen: np.ndarray, terms: Sequence[int]) -> list[float]:
        solution = solve_triangle(system.r, space.columns_of(chosen))
        estimates = estimates_of(system, solution)
        tests = [estimates.joint(np.searchsorted(solution.columns, space.columns[term])) for term in terms]
        f, df1, df2 = np.array([(test.statistic, test.df1, test.df2) for test in tests], float).reshape(-1, 3).T
        return distributions.f_log_p(f, df1, df2).tolist()

    return log_p


def information(sse: np.ndarray | float, size: np.ndarray | int, n: int, criterion: str) -> np.ndarray:
    """On the scale of R's step()."""
    penalty = log(n) if criterion == "bic" else 2
    return n * np.log(np.divide(sse, n)) + penalty * size


def least_sse(r: np.ndarray) -> float:
    """A floor under the errors of perfect fits, which would otherwise be ranked by their rounding."""
    return ROUNDING * 1e3 * float(r[:, -1] @ r[:, -1])


class _Projection:
    """The current model, updated in O(p²) for each column that enters or leaves."""

    def __init__(self, r: np.ndarray, columns: np.ndarray) -> None:
        self.r = r
        self.y = r[:, -1]
        basis, inner_triangle = np.linalg.qr(r[:, columns])
        self.outside = r - basis @ (basis.T @ r)  # what the model leaves of each column, and of y
        self.duals = np.zeros((r.shape[1], len(r)))  # a row times y is that column's coefficient
        self.duals[columns] = np.linalg.solve(inner_triangle, basis.T)
        self.floor = least_sse(r)

    @property
    def sse(self) -> float:
        return max(float(self.outside[:, -1] @ self.outside[:, -1]), self.floor)

    def gains_of_adding(self, space: Space, terms: np.ndarray) -> np.ndarray:
        return _projected_ss(self.outside[:, -1], self.outside.T, space, terms)

    def losses_of_removing(self, space: Space, terms: np.ndarray) -> np.ndarray:
        return _projected_ss(self.y, self.duals, space, terms)

    def remove(self, column: int) -> None:
        direction = self.duals[column] / np.linalg.norm(self.duals[column])
        self.duals -= np.outer(self.duals @ direction, direction)
        self.outside += np.outer(direction, direction @ self.r)

    def add(self, column: int) -> None:
        new = self.outside[:, column].copy()
        dual = new / (new @ new)
        self.duals -= np.outer(self.duals @ self.r[:, column], dual)
        self.duals[column] = dual
        self.outside -= np.outer(new, dual @ self.outside)


def _projected_ss(target: np.ndarray, vectors: np.ndarray, space: Space, terms: np.ndarray) -> np.ndarray:
    """Of the target, on each term's vectors. There is a vector for each column of the design."""
    first = vectors[space.firsts[terms]]
    sums = (first @ target) ** 2 / squared_lengths(first)
    for i in np.flatnonzero(space.widths[terms] > 1):
        basis = np.linalg.qr(vectors[space.columns[terms[i]]].T).Q
        sums[i] = np.square(target @ basis).sum()
    return sums


def search(
    r: np.ndarray, n: int, space: Space, method: str, rule: SelectionSpec, robust: TermTests | None = None
) -> tuple[np.ndarray, list[Round]]:
    """The chosen terms, and every round on the way there."""
    chosen = np.ones_like(space.always) if method == "backward" else space.always.copy()
    projection = _Projection(r, space.columns_of(chosen))
    rounds = []
    visited = set()
    while True:
        visited.add(chosen.tobytes())
        moves = _open_moves(projection, space, chosen, method)
        if rule.criterion == "p":
            scores = _classical_log_p(moves, n) if robust is None else _robust_log_p(moves, chosen, robust)
            taken = _move_by_p(moves, scores, rule)
        else:
            sizes_after = moves.size + np.where(moves.adds, moves.widths, -moves.widths)
            scores = information(moves.sse_after, sizes_after, n, rule.criterion)
            taken = _first_best(scores, scores < information(moves.sse, moves.size, n, rule.criterion) - TIE)
        if taken is not None and toggled(chosen, moves.terms[taken]).tobytes() in visited:
            taken = None  # robust tests, or terms of several columns, can send a search round in a circle
        rounds.append(Round(moves, scores, taken))
        if taken is None:
            return chosen, rounds
        update = projection.add if moves.adds[taken] else projection.remove
        for column in space.columns[moves.terms[taken]]:
            update(column)
        chosen = toggled(chosen, moves.terms[taken])


def _open_moves(projection: _Projection, space: Space, chosen: np.ndarray, method: str) -> Moves:
    removable = space.removable(chosen) if method != "forward" else np.empty(0, int)
    addable = space.addable(chosen) if method != "backward" else np.empty(0, int)
    terms = np.append(removable, addable)
    adds = np.arange(len(terms)) >= len(removable)
    gains = np.append(projection.losses_of_removing(space, removable), projection.gains_of_adding(space, addable))
    sse = projection.sse
    return Moves(
        sse=sse,
        size=len(space.base) + int(space.widths @ chosen),
        terms=terms,
        adds=adds,
        widths=space.widths[terms],
        gains=gains,
        sse_after=np.maximum(np.where(adds, sse - gains, sse + gains), projection.floor),
    )


def _classical_log_p(moves: Moves, n: int) -> np.ndarray:
    """Each term is tested in the model that has it."""
    df = n - moves.size - np.where(moves.adds, moves.widths, 0)
    error_variance = np.minimum(moves.sse_after, moves.sse) / df
    return distributions.f_log_p(moves.gains / moves.widths / error_variance, moves.widths, df)


def _robust_log_p(moves: Moves, chosen: np.ndarray, robust: TermTests) -> np.ndarray:
    log_p = robust(chosen, moves.terms[~moves.adds].tolist())
    for term in moves.terms[moves.adds]:
        log_p += robust(toggled(chosen, term), [term])
    return np.array(log_p)


def _move_by_p(moves: Moves, log_p: np.ndarray, rule: SelectionSpec) -> int | None:
    """A term enters only when none is left to remove."""
    removal = _first_best(-log_p, ~moves.adds & (log_p > log(rule.p_remove)))
    if removal is not None:
        return removal
    return _first_best(log_p, moves.adds & (log_p < log(rule.p_enter)))


def _first_best(scores: np.ndarray, allowed: np.ndarray) -> int | None:
    if not allowed.any():
        return None
    return int((allowed & (scores <= scores[allowed].min() + TIE)).argmax())
