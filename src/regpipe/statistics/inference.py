"""Standard errors of every kind, and the t and Wald F tests that follow from them."""

from dataclasses import dataclass
from math import nan

import numpy as np

from regpipe.statistics import distributions, moments
from regpipe.statistics.least_squares import LEVERAGE_ONE, LeastSquares, Solution, blocks, leverages, triangle
from regpipe.statistics.records import Estimate, Reason, Test
from regpipe.study.schema import StandardErrors


@dataclass(frozen=True)
class Inference:
    b: np.ndarray
    root: np.ndarray  # root @ root.T is the covariance; tests on the root keep their digits in ill-conditioned designs
    df: int
    alpha: float
    # Orthonormal directions that a case of leverage 1 alone determines, and the root that maps contrasts onto them.
    pinned: np.ndarray | None = None
    plain_root: np.ndarray | None = None

    def is_pinned(self, contrasts: np.ndarray) -> np.ndarray:
        """Whether each contrast rests on a case of leverage 1, whose error variance no residual shows."""
        if self.pinned is None or self.plain_root is None or not len(self.pinned):
            return np.zeros(len(contrasts), bool)
        mapped = contrasts @ self.plain_root
        return (np.abs(mapped @ self.pinned.T) > 1e-7 * np.linalg.norm(mapped, axis=1)[:, None]).any(axis=1)

    def _reason(self, contrasts: np.ndarray) -> Reason | None:
        if self.is_pinned(contrasts).any():
            return Reason.LEVERAGE_ONE
        return Reason.PERFECT_FIT if self.plain_root is None and not self.root.any() else None

    def estimate(self, contrast: np.ndarray) -> Estimate:
        b, se = float(contrast @ self.b), float(np.linalg.norm(contrast @ self.root))
        reason = self._reason(contrast[None])
        if reason is None and self.plain_root is not None and se < 1e-7 * np.linalg.norm(contrast @ self.plain_root):
            reason = Reason.UNDEFINED  # the robust variance is zero, as for a dummy of one whole cluster
        if reason or not se:
            return Estimate(b, 0 if reason == Reason.PERFECT_FIT else nan, nan, self.df, nan, nan, nan, reason)
        margin = distributions.t_critical(self.alpha, self.df) * se
        return Estimate(b, se, b / se, self.df, float(distributions.t_p(b / se, self.df)), b - margin, b + margin)

    def coefficient(self, position: int) -> Estimate:
        return self.estimate(np.eye(1, len(self.b), position)[0])

    def wald(self, contrasts: np.ndarray) -> Test:
        count = len(contrasts)
        reason = self._reason(contrasts) if count else Reason.NO_PREDICTORS
        if reason is None and self.plain_root is not None:
            # The robust spread of these contrasts, in units of their classical spread.
            plain = triangle((contrasts @ self.plain_root).T)
            relative = np.linalg.svdvals(np.linalg.solve(plain.T, contrasts @ self.root))
            reason = Reason.TOO_FEW_CLUSTERS if len(relative) < count or relative[-1] < 1e-6 else None
        if reason:
            return Test(df1=count, df2=self.df, reason=reason)
        f = quadratic_form(contrasts @ self.b, contrasts @ self.root) / count
        return Test(f, distributions.f_p(f, count, self.df), count, self.df)

    def joint(self, positions: np.ndarray) -> Test:
        return self.wald(np.eye(len(self.b))[positions])


def quadratic_form(values: np.ndarray, root: np.ndarray) -> float:
    """values' (root root')⁻¹ values."""
    whitened = np.linalg.solve(triangle(root.T).T, values)
    return float(whitened @ whitened)


def infer(
    system: LeastSquares,
    solution: Solution,
    alpha: float,
    errors: StandardErrors | None = None,
    basis: np.ndarray | None = None,
) -> Inference:
    errors, df = errors or system.errors, system.n - len(solution.columns)
    plain_root = solution.root * np.sqrt(solution.sse / df)
    if errors == "classical" or not solution.sse or not len(solution.columns):
        return Inference(solution.b, plain_root, degrees_of_freedom(system, df, errors), alpha)
    basis = system.basis(solution) if basis is None else basis
    leverage = leverages(basis)
    meat = meat_root(basis, system.residuals(solution), leverage, df, errors, system.clusters)
    pinned = basis[leverage >= LEVERAGE_ONE]
    return Inference(
        solution.b, solution.root @ meat, degrees_of_freedom(system, df, errors), alpha, pinned, plain_root
    )


def degrees_of_freedom(system: LeastSquares, residual_df: int, errors: StandardErrors) -> int:
    return int(system.clusters.max()) if errors == "cluster" and system.clusters is not None else residual_df


def meat_root(
    basis: np.ndarray,
    residuals: np.ndarray,
    leverage: np.ndarray,
    df: int,
    errors: StandardErrors,
    clusters: np.ndarray | None,
) -> np.ndarray:
    """A root of the robust covariance of the coefficients on orthonormal columns."""
    n = len(residuals)
    if errors == "hc3":
        residuals = np.divide(residuals, 1 - leverage, out=np.zeros(n), where=leverage < LEVERAGE_ONE)
    if errors == "cluster" and clusters is not None:
        scores = moments.group_sums(basis * residuals[:, None], clusters)
        meat = scores.T @ scores * (len(scores) / max(len(scores) - 1, 1) * (n - 1) / df)
    else:
        by_block = (basis[rows] * residuals[rows, None] for rows in blocks(n))
        meat = sum(scores.T @ scores for scores in by_block) * (n / df if errors == "hc1" else 1)
    values, vectors = np.linalg.eigh(meat)
    return vectors * np.sqrt(np.where(values > 1e-14 * values[-1], values, 0))
