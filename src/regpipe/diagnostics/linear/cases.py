"""How much each case matters to a least-squares fit, in closed form."""

from dataclasses import dataclass
from math import nan

import numpy as np

from regpipe.diagnostics.linear.residuals import Residuals
from regpipe.models.linear.least_squares import LEVERAGE_ONE, LeastSquares
from regpipe.models.model import Model
from regpipe.numerics.matrices import blocks


@dataclass(frozen=True)
class CaseDiagnostics:
    """One entry for each analysed case. A case with leverage 1 has NaN wherever it would be left out."""

    fitted: np.ndarray
    residual: np.ndarray
    studentized: np.ndarray
    leverage: np.ndarray
    mahalanobis: np.ndarray
    cooks_d: np.ndarray
    dffits: np.ndarray
    dfbetas: np.ndarray  # a column for each coefficient

    def columns(self, coefficients: list[str]) -> dict[str, np.ndarray]:
        measures = {name: values for name, values in vars(self).items() if name != "dfbetas"}
        dfbetas = {f"dfbetas_{name}": column for name, column in zip(coefficients, self.dfbetas.T, strict=True)}
        return measures | dfbetas


def case_diagnostics(model: Model) -> CaseDiagnostics:
    residuals = Residuals(model)
    system = residuals.system
    df = system.n - system.size
    sse = system.full.sse or nan
    leverage = residuals.leverage.clip(max=1)
    errors = residuals.weighted if system.design.counts is None else residuals.raw  # of one case
    rest = np.where(leverage < LEVERAGE_ONE, 1 - leverage, nan)
    deleted = errors / rest
    # Where one case holds all the error, its studentized residual is as large as rounding allows.
    sse_without = np.maximum(sse - errors * deleted, 1e-15 * sse)
    sigma_without = np.sqrt(sse_without / (df - 1 if df > 1 else nan))
    del sse_without
    studentized = errors / (sigma_without * np.sqrt(rest))
    return CaseDiagnostics(
        fitted=residuals.fitted,
        residual=residuals.raw,
        studentized=studentized,
        leverage=leverage,
        mahalanobis=_mahalanobis(system, leverage) if model.formula.intercept else np.full(system.rows, nan),
        cooks_d=deleted**2 * leverage / (system.size * sse / df),
        dffits=studentized * np.sqrt(leverage / rest),
        dfbetas=_dfbetas(system, residuals.basis, deleted / sigma_without),
    )


def _mahalanobis(system: LeastSquares, leverage: np.ndarray) -> np.ndarray:
    n = system.n
    weights = system.design.weights
    share_of_weight = 1 / n if weights is None else system.per_case(weights) / weights.sum()
    return (leverage / share_of_weight - 1).clip(min=0) * (n - 1) / n


def _dfbetas(system: LeastSquares, basis: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Overwrites the basis, to spare a copy of the design."""
    directions = system.full.root / np.linalg.norm(system.full.root, axis=1)[:, None]
    if system.design.counts is not None:
        scale = system.unweighted(scale)
    by_coefficient = basis.T
    for rows in blocks(system.rows):
        by_coefficient[:, rows] = directions @ by_coefficient[:, rows] * scale[rows]
    return basis
