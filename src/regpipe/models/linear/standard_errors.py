"""The estimates of a least-squares solution, with classical, robust or clustered errors."""

from dataclasses import replace

import numpy as np

from regpipe.inference.cluster_leverage import ClusterLeverage
from regpipe.inference.covariance import Covariance, RobustCovariance
from regpipe.inference.estimates import Estimates
from regpipe.inference.few_clusters import FewClusters
from regpipe.inference.reference import Reference
from regpipe.models.linear.least_squares import LEVERAGE_ONE, LeastSquares, Solution
from regpipe.models.linear.resampling import cluster_jackknife
from regpipe.numerics import moments
from regpipe.numerics.matrices import blocks
from regpipe.study.features import StandardErrors


def estimates_of(
    system: LeastSquares, solution: Solution, kind: StandardErrors | None = None, basis: np.ndarray | None = None
) -> Estimates:
    """With the system's own errors, unless `kind` names others. A caller that has the basis spares its making."""
    kind = kind or system.errors.kind
    residual_df = system.n - len(solution.columns)
    return Estimates(
        names=tuple(system.names[column] for column in solution.columns.tolist()),
        b=solution.b,
        covariance=_covariance(system, solution, kind, basis),
        df=degrees_of_freedom(system, residual_df, kind),
        reference=Reference.T,
    )


def sturdy_estimates(system: LeastSquares) -> Estimates | None:
    """By HC3, or where errors are clustered by its clustered form. None if one cluster determines a coefficient."""
    if system.errors.kind != "cluster":
        return estimates_of(system, system.full, "hc3")
    root = cluster_jackknife(system)
    if root is None:
        return None
    estimates = estimates_of(system, system.full)
    if not isinstance(estimates.covariance, RobustCovariance):  # a perfect fit
        return estimates
    return replace(estimates, covariance=replace(estimates.covariance, root=root, is_jackknife=True))


def degrees_of_freedom(system: LeastSquares, residual_df: int, kind: StandardErrors) -> int:
    if kind == "cluster" and system.design.clusters is not None:
        return system.design.cluster_count - 1
    return residual_df


def _covariance(system: LeastSquares, solution: Solution, kind: StandardErrors, basis: np.ndarray | None) -> Covariance:
    df = system.n - len(solution.columns)
    classical_root = solution.root * np.sqrt(solution.sse / df)
    if kind == "classical" or not solution.sse or not len(solution.columns):
        return Covariance(classical_root)
    if basis is None:
        basis = system.basis(solution)
    leverage = system.leverages(basis)
    sandwich = Sandwich(system, kind, basis, residuals=system.residuals(solution), leverage=leverage, df=df)
    few_clusters = None
    if kind == "cluster":
        few_clusters = sandwich.few_clusters(solution.root, system.cluster_leverage_in(solution))
    return RobustCovariance(
        root=solution.root @ sandwich.root(),
        model_root=classical_root,
        pinned=basis[leverage >= LEVERAGE_ONE],
        few_clusters=few_clusters,
    )


class Sandwich:
    """The robust covariance of the coefficients on orthonormal columns."""

    def __init__(
        self,
        system: LeastSquares,
        kind: StandardErrors,
        basis: np.ndarray,
        *,
        residuals: np.ndarray,
        leverage: np.ndarray,
        df: int,
    ) -> None:
        self._errors = system.errors
        if kind == "cluster" and system.design.clusters is not None:
            self._scores = moments.group_sums(basis * residuals[:, None], system.design.clusters)
            count = len(self._scores)
            self._inflation = count / max(count - 1, 1) * (system.n - 1) / df
            self._meat = self._scores.T @ self._scores
            return
        if kind == "hc3":
            residuals = np.divide(residuals, 1 - leverage, out=np.zeros(system.rows), where=leverage < LEVERAGE_ONE)
        if system.design.counts is not None:  # the basis and the residuals each hold the root of a row's count
            residuals = system.unweighted(residuals)
        by_block = (basis[rows] * residuals[rows, None] for rows in blocks(system.rows))
        self._meat = sum(scores.T @ scores for scores in by_block)
        self._inflation = system.n / df if kind == "hc1" else 1

    def root(self) -> np.ndarray:
        values, vectors = np.linalg.eigh(self._meat * self._inflation)
        return vectors * np.sqrt(np.where(values > 1e-14 * values[-1], values, 0))

    def few_clusters(self, coefficient_root: np.ndarray, leverage: ClusterLeverage | None) -> FewClusters | None:
        if leverage is None or not self._errors.corrects_few_clusters:
            return None
        return FewClusters(
            leverage=leverage,
            coefficient_root=coefficient_root,
            scores=self._scores,
            inflation=self._inflation,
            tolerated=self._errors.tolerated_size,
        )
