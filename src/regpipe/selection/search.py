"""Backward, forward and stepwise searches, on the triangle of the design alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from regpipe.inference.estimates import infer
from regpipe.models.coding import Coding
from regpipe.models.linear.least_squares import ROUNDING, LeastSquares, solve_triangle
from regpipe.numerics import distributions
from regpipe.study.schema import SelectionSpec

_TIE = 1e-10


class Space:
    """The terms of a model by position, and which of them need which."""

    def __init__(self, coding: Coding) -> None:
        terms = coding.formula.terms
        self.columns = [coding.positions([term]) for term in terms]
        self.base = coding.positions([], with_intercept=True)
        self.widths = np.array([len(columns) for columns in self.columns])
        self.firsts = np.array([columns[0] for columns in self.columns])
        self.always = np.array([term in coding.formula.always for term in terms])
        self.within = np.array([[lower.is_within(higher) for higher in terms] for lower in terms])

    def columns_of(self, chosen: np.ndarray) -> np.ndarray:
        return np.append(self.base, len(self.base) + np.flatnonzero(np.repeat(chosen, self.widths)))

    def removable(self, chosen: np.ndarray) -> np.ndarray:
        return np.flatnonzero(chosen & ~self.always & ~(self.within @ chosen))

    def addable(self, chosen: np.ndarray) -> np.ndarray:
        return np.flatnonzero(~chosen & ~(~chosen @ self.within))


@dataclass(frozen=True)
class Round:
    """The moves that were open at one point of a search."""

    sse: float
    size: int
    terms: np.ndarray
    adds: np.ndarray
    scores: np.ndarray  # the criterion after each move, or the log of its p
    move: int | None  # the position of the one that was taken


# The log p of each of some terms, in the model with the chosen ones.
TermTests = Callable[[np.ndarray, Sequence[int]], list[float]]


def robust_tests(system: LeastSquares, space: Space) -> TermTests:
    def log_p(chosen: np.ndarray, terms: Sequence[int]) -> list[float]:
        solution = solve_triangle(system.r, space.columns_of(chosen))
        inference = infer(system, solution, alpha=0.05)  # alpha plays no part in a p value
        tests = [inference.joint(np.searchsorted(solution.columns, space.columns[term])) for term in terms]
        values = np.array([(test.statistic, test.df1, test.df2) for test in tests], float).reshape(-1, 3)
        return distributions.f_log_p(*values.T).tolist()

    return log_p


def information(sse: np.ndarray | float, size: np.ndarray | int, n: int, criterion: str) -> np.ndarray:
    """On the scale of R's step()."""
    return n * np.log(np.divide(sse, n)) + (log(n) if criterion == "bic" else 2) * size


class _Projection:
    """The current model, updated in O(p²) for each column that enters or leaves."""

    def __init__(self, r: np.ndarray, columns: np.ndarray) -> None:
        self.r, self.y = r, r[:, -1]
        q, own = np.linalg.qr(r[:, columns])
        self.outside = r - q @ (q.T @ r)  # what the model leaves of each column, and of y
        self.duals = np.zeros((r.shape[1], len(r)))  # a row times y is that column's coefficient
        self.duals[columns] = np.linalg.solve(own, q.T)
        self.floor = ROUNDING * 1e3 * float(self.y @ self.y)

    @property
    def sse(self) -> float:
        return max(float(self.outside[:, -1] @ self.outside[:, -1]), self.floor)

    def gains(self, space: Space, terms: np.ndarray, adding: bool) -> np.ndarray:
        """The sum of squares that each term holds, or would bring."""
        vectors, target = (self.outside.T, self.outside[:, -1]) if adding else (self.duals, self.y)
        first = vectors[space.firsts[terms]]
        gains = (first @ target) ** 2 / np.einsum("ij,ij->i", first, first)
        for i in np.flatnonzero(space.widths[terms] > 1):
            gains[i] = np.square(target @ np.linalg.qr(vectors[space.columns[terms[i]]].T).Q).sum()
        return gains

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


def search(
    r: np.ndarray, n: int, space: Space, method: str, rule: SelectionSpec, robust: TermTests | None = None
) -> tuple[np.ndarray, list[Round]]:
    """The chosen terms, and every round on the way there."""
    chosen = space.always | (method == "backward")
    state, rounds, visited = _Projection(r, space.columns_of(chosen)), [], set()
    while True:
        visited.add(chosen.tobytes())
        drops = space.removable(chosen) if method != "forward" else np.empty(0, int)
        adds = space.addable(chosen) if method != "backward" else np.empty(0, int)
        terms, adding = np.append(drops, adds), np.arange(len(drops) + len(adds)) >= len(drops)
        gains = np.append(state.gains(space, drops, False), state.gains(space, adds, True))
        sse, size, widths = state.sse, len(space.base) + int(space.widths @ chosen), space.widths[terms]
        after = np.maximum(np.where(adding, sse - gains, sse + gains), state.floor)
        if rule.criterion != "p":
            scores = information(after, size + np.where(adding, widths, -widths), n, rule.criterion)
            move = _first_best(scores, scores < information(sse, size, n, rule.criterion) - _TIE)
        else:
            if robust is None:
                df = n - size - widths * adding
                scores = distributions.f_log_p(gains / widths / (np.minimum(after, sse) / df), widths, df)
            else:
                added = [robust(chosen | (np.arange(len(chosen)) == term), [term])[0] for term in adds]
                scores = np.array(robust(chosen, drops.tolist()) + added)
            move = _first_best(-scores, ~adding & (scores > log(rule.p_remove)))
            move = _first_best(scores, adding & (scores < log(rule.p_enter))) if move is None else move
        if move is not None and (chosen ^ (np.arange(len(chosen)) == terms[move])).tobytes() in visited:
            move = None  # robust tests, or terms of several columns, can send a search round in a circle
        rounds.append(Round(sse, size, terms, adding, scores, move))
        if move is None:
            return chosen, rounds
        for column in space.columns[terms[move]]:
            state.add(column) if adding[move] else state.remove(column)
        chosen[terms[move]] = adding[move]


def _first_best(scores: np.ndarray, allowed: np.ndarray) -> int | None:
    if not allowed.any():
        return None
    return int((allowed & (scores <= scores[allowed].min() + _TIE)).argmax())
