"""Standard errors of every kind, and the t and Wald F tests that follow from them."""

from dataclasses import dataclass
from math import nan

import numpy as np

from regpipe.inference.cluster_leverage import ClusterLeverage
from regpipe.inference.few_clusters import CORRECTION, UNCORRECTED, Correction, FewClusters
from regpipe.inference.records import Estimate, Reason, Test
from regpipe.models.linear.least_squares import LEVERAGE_ONE, LeastSquares, Solution, blocks, leverages, triangle
from regpipe.numerics import distributions, moments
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
    few_clusters: FewClusters | None = None
    is_jackknife: bool = False  # its root needs no correcting for few clusters, though its df do

    def is_pinned(self, contrasts: np.ndarray) -> np.ndarray:
        """Whether each contrast rests on a case of leverage 1, whose error variance no residual shows."""
        if self.pinned is None or self.plain_root is None or not len(self.pinned):
            return np.zeros(len(contrasts), bool)
        mapped = contrasts @ self.plain_root
        return (np.abs(mapped @ self.pinned.T) > 1e-7 * np.linalg.norm(mapped, axis=1)[:, None]).any(axis=1)

    def correction(self, contrasts: np.ndarray) -> Correction | None:
        return self.few_clusters.correction(contrasts) if self.few_clusters and contrasts.any() else None

    def _root_under(self, correction: Correction | None) -> np.ndarray:
        return self.few_clusters.root if correction and self.few_clusters and not self.is_jackknife else self.root

    def _reason(self, contrasts: np.ndarray, correction: Correction | None) -> Reason | None:
        if self.is_pinned(contrasts).any():
            return Reason.LEVERAGE_ONE
        if correction and not correction.is_usable:
            return Reason.RESTS_ON_FEW_CLUSTERS
        return Reason.PERFECT_FIT if self.plain_root is None and not self.root.any() else None

    def estimate(self, contrast: np.ndarray) -> Estimate:
        correction = self.correction(contrast[None])
        b, se = float(contrast @ self.b), float(np.linalg.norm(contrast @ self._root_under(correction)))
        reason = self._reason(contrast[None], correction)
        if reason is None and self.plain_root is not None and se < 1e-7 * np.linalg.norm(contrast @ self.plain_root):
            reason = Reason.UNDEFINED  # the robust variance is zero
        if reason or not se:
            return Estimate(b, 0 if reason == Reason.PERFECT_FIT else nan, nan, self.df, nan, nan, nan, reason)
        df = correction.df if correction else self.df
        margin, p = distributions.t_critical(self.alpha, df) * se, float(distributions.t_p(b / se, df))
        return Estimate(b, se, b / se, df, p, b - margin, b + margin, correction=CORRECTION if correction else None)

    def coefficient(self, position: int) -> Estimate:
        return self.estimate(np.eye(1, len(self.b), position)[0])

    def variances(self, rows: np.ndarray) -> tuple[np.ndarray, float]:
        """Of many fitted values at once, and their df. With few clusters, those are the weakest coefficient's."""
        root, df, unknown = self.root, float(self.df), self.is_pinned(rows)
        estimates = [self.coefficient(i) for i in range(len(self.b))] if self.few_clusters else []
        if self.few_clusters and any(estimate.rests_on_few_clusters for estimate in estimates):
            root, df = self.few_clusters.root, min(estimate.df for estimate in estimates)
            unknown |= rows[:, [estimate.reason is not None for estimate in estimates]].any(axis=1)
        return np.where(unknown, nan, leverages(rows @ root)), df

    def wald(self, contrasts: np.ndarray) -> Test:
        count, correction = len(contrasts), self.correction(contrasts)
        root = contrasts @ self._root_under(correction)
        reason = self._reason(contrasts, correction) if count else Reason.NO_PREDICTORS
        if reason is None and self.plain_root is not None:
            # The robust spread of these contrasts, in units of their classical spread.
            plain = triangle((contrasts @ self.plain_root).T)
            relative = np.linalg.svdvals(np.linalg.solve(plain.T, root))
            reason = Reason.TOO_FEW_CLUSTERS if len(relative) < count or relative[-1] < 1e-6 else None
        if reason:
            return Test(df1=count, df2=self.df, reason=reason)
        df, scale = (correction.df, correction.scale) if correction else (self.df, 1)
        f = scale * quadratic_form(contrasts @ self.b, root) / count
        return Test(f, distributions.f_p(f, count, df), count, df, correction=CORRECTION if correction else None)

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
    plain_root, test_df = solution.root * np.sqrt(solution.sse / df), degrees_of_freedom(system, df, errors)
    if errors == "classical" or not solution.sse or not len(solution.columns):
        return Inference(solution.b, plain_root, test_df, alpha)
    basis = system.basis(solution) if basis is None else basis
    leverage = system.per_case(leverages(basis))
    sandwich = Sandwich(system, errors, basis, system.residuals(solution), leverage, df)
    few = sandwich.few_clusters(solution.root, system.cluster_leverage_in(solution)) if errors == "cluster" else None
    pinned = basis[leverage >= LEVERAGE_ONE]
    return Inference(solution.b, solution.root @ sandwich.root(), test_df, alpha, pinned, plain_root, few)


def degrees_of_freedom(system: LeastSquares, residual_df: int, errors: StandardErrors) -> int:
    return int(system.clusters.max()) if errors == "cluster" and system.clusters is not None else residual_df


class Sandwich:
    """The robust covariance of the coefficients on orthonormal columns."""

    def __init__(
        self,
        system: LeastSquares,
        errors: StandardErrors,
        basis: np.ndarray,
        residuals: np.ndarray,
        leverage: np.ndarray,
        df: int,
    ) -> None:
        self._tolerated = system.tolerated_size
        if errors == "cluster" and system.clusters is not None:
            self._scores = moments.group_sums(basis * residuals[:, None], system.clusters)
            count = len(self._scores)
            self._inflation = count / max(count - 1, 1) * (system.n - 1) / df
            self._meat = self._scores.T @ self._scores
            return
        if errors == "hc3":
            residuals = np.divide(residuals, 1 - leverage, out=np.zeros(system.rows), where=leverage < LEVERAGE_ONE)
        if system.counts is not None:  # the basis and the residuals each hold the root of a row's count
            residuals = system.unweighted(residuals)
        by_block = (basis[rows] * residuals[rows, None] for rows in blocks(system.rows))
        self._meat = sum(scores.T @ scores for scores in by_block)
        self._inflation = system.n / df if errors == "hc1" else 1

    def root(self) -> np.ndarray:
        values, vectors = np.linalg.eigh(self._meat * self._inflation)
        return vectors * np.sqrt(np.where(values > 1e-14 * values[-1], values, 0))

    def few_clusters(self, coefficient_root: np.ndarray, leverage: ClusterLeverage | None) -> FewClusters | None:
        if leverage is None or self._tolerated == UNCORRECTED:
            return None
        return FewClusters(leverage, coefficient_root, self._scores, self._inflation, self._tolerated)
