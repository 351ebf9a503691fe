"""A least-squares system, addressed by the terms of its formula."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regpipe.models.coding import Coding
from regpipe.models.estimator import Fitted
from regpipe.models.linear.least_squares import LeastSquares, Solution
from regpipe.numerics.matrices import quadratic_form, triangle
from regpipe.study.terms import Formula, Term


@dataclass(frozen=True)
class Equation:
    coding: Coding
    system: LeastSquares

    @property
    def formula(self) -> Formula:
        return self.coding.formula

    def solve(self, terms: Iterable[Term]) -> Solution:
        return self.system.solve(self.coding.positions(terms, with_intercept=True))

    @property
    def total_ss(self) -> float:
        """About the mean, or about zero without an intercept."""
        return self.solve([]).sse

    def centered_triangle(self) -> np.ndarray:
        """The triangle with the intercept partialled out. The columns keep their positions."""
        return self.system.r[int(self.formula.intercept) :]

    def inflation(self, solution: Solution, positions: np.ndarray) -> float:
        """The generalised VIF of some of a solution's columns."""
        alone = triangle(self.centered_triangle()[:, solution.columns[positions]])
        among_the_rest = triangle(solution.root[positions].T)
        return max(1.0, float(np.prod(np.diag(alone) * np.diag(among_the_rest)) ** 2))


def extra_ss(solution: Solution, positions: np.ndarray) -> float:
    """What some of a solution's columns add to the others."""
    return quadratic_form(solution.b[positions], solution.root[positions])


def equation_of(fitted: Fitted) -> Equation:
    """For the statistics that only least squares has."""
    if not isinstance(fitted, Equation):
        raise TypeError(f"this statistic needs least squares, and the fit is a {type(fitted).__name__}")
    return fitted
