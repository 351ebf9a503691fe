"""The maximum likelihood fit of one common factor to a correlation matrix.

The likelihood may have several peaks, so cheap EM steps climb from each item and from the first principal component.
Newton's method then finishes the best climbs to the precision of the arithmetic, so that computers agree on the result.

A misfit is log|Σ| + tr(Σ⁻¹R), for the correlations R and the matrix Σ that the model implies. Lower is better.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

_START = 0.9  # times the correlations with an item or component, which leaves every item some unique variance
_MOST_EM_STEPS = 100
_EM_SETTLED = 1e-3  # a change in a loading
_SAME_CLIMB = 0.02  # a difference between loadings, after EM
_WITHIN_REACH = 0.1  # the misfit that a climb may be behind the best, and still be finished
_MOST_FINISHED = 8  # only items that are all but unrelated leave more climbs than this
_MOST_NEWTON_STEPS = 60
_MOST_HALVINGS = 30
_CONVERGED = 1e-8  # a Newton step, whose error is about its square
_SAME_PEAK = 1e-5  # a difference between loadings, after Newton's method
_LEAST_CURVATURE = 1e-10
_ASTRAY = -0.1  # a unique variance from which a climb does not return
_TIE = 1e-10  # a difference between misfits


@dataclass(frozen=True)
class _Peak:
    loadings: np.ndarray
    misfit: float
    is_reached: bool


def one_factor_loadings(correlations: np.ndarray) -> np.ndarray | None:
    """For a positive definite matrix of three or more items. The sign of the factor is arbitrary.

    None where the best fit leaves an item no unique variance, which is a Heywood case, or where another is as good.
    """
    climbs = _distinct_climbs(correlations)
    peaks = [peak for loadings in climbs if (peak := _finished(correlations, loadings))]
    if not peaks:
        return None
    best = min(peaks, key=lambda peak: peak.misfit)
    rivals = [peak.misfit for peak in peaks if _distance(peak.loadings, best.loadings) > _SAME_PEAK]
    runner_up = min([_heywood_misfit(correlations), *rivals])
    return best.loadings if best.is_reached and best.misfit < runner_up - _TIE else None


def _heywood_misfit(correlations: np.ndarray) -> float:
    """The least with a unique variance of zero. That item is then the factor, and the others are regressed on it."""
    unexplained = 1 - correlations**2
    np.fill_diagonal(unexplained, 1)
    return float(np.log(unexplained).sum(axis=1).min()) + len(correlations)


def _distance(loadings: np.ndarray, others: np.ndarray) -> float:
    return float(min(np.abs(loadings - others).max(), np.abs(loadings + others).max()))


def _distinct_climbs(correlations: np.ndarray) -> list[np.ndarray]:
    variances, components = np.linalg.eigh(correlations)
    first_component = components[:, -1] * np.sqrt(variances[-1])
    climbs = _START * np.vstack([correlations, first_component])
    for _ in range(_MOST_EM_STEPS):
        before, climbs = climbs, _em_step(correlations, climbs)
        if np.abs(climbs - before).max() < _EM_SETTLED:
            break
    misfits = _climbs_misfits(correlations, climbs)
    distinct: list[np.ndarray] = []
    for i in np.argsort(misfits):
        is_new = all(_distance(climbs[i], other) > _SAME_CLIMB for other in distinct)
        if is_new and misfits[i] < misfits.min() + _WITHIN_REACH:
            distinct.append(climbs[i])
        if len(distinct) == _MOST_FINISHED:
            break
    return distinct


def _em_step(correlations: np.ndarray, climbs: np.ndarray) -> np.ndarray:
    """`climbs` has a row of loadings for each. The factor is scaled back to a variance of 1, which speeds EM up."""
    ratios = climbs / (1 - climbs**2)
    uncertainty = 1 / (1 + (climbs * ratios).sum(axis=1, keepdims=True))  # the factor's variance, given the items
    score_weights = ratios * uncertainty
    covariances = score_weights @ correlations
    variance = uncertainty + (score_weights * covariances).sum(axis=1, keepdims=True)
    return covariances / np.sqrt(variance)


def _climbs_misfits(correlations: np.ndarray, climbs: np.ndarray) -> np.ndarray:
    """By the Sherman-Morrison formula, which needs no inverse for each row."""
    uniques = 1 - climbs**2
    ratios = climbs / uniques
    precision = 1 + (climbs * ratios).sum(axis=1)
    log_determinant = np.log(uniques).sum(axis=1) + np.log(precision)
    trace = (1 / uniques).sum(axis=1) - (ratios @ correlations * ratios).sum(axis=1) / precision
    return log_determinant + trace


def _finished(correlations: np.ndarray, loadings: np.ndarray) -> _Peak | None:
    """None if the climb ends at a negative variance. A point has a row of loadings and a row of unique variances."""
    point = np.array([loadings, 1 - loadings**2])
    misfit = _misfit(correlations, point)
    is_reached = False
    for _ in range(_MOST_NEWTON_STEPS):
        step = _newton_step(correlations, point)
        is_reached = bool(np.abs(step).max() < _CONVERGED)
        point, misfit = _advanced(correlations, point, step, misfit)
        if is_reached or point[1].min() < _ASTRAY:
            break
    loadings, uniques = point
    return _Peak(loadings, misfit, is_reached) if uniques.min() > 0 else None


def _advanced(correlations: np.ndarray, point: np.ndarray, step: np.ndarray, misfit: float) -> tuple[np.ndarray, float]:
    """By as much of the step as does not worsen the fit."""
    for halvings in range(_MOST_HALVINGS):
        moved = point + step / 2**halvings
        moved_misfit = _misfit(correlations, moved)
        if moved_misfit < misfit + _TIE:
            return moved, moved_misfit
    return point, misfit


def _implied(point: np.ndarray) -> np.ndarray:
    loadings, uniques = point
    return np.outer(loadings, loadings) + np.diag(uniques)


def _misfit(correlations: np.ndarray, point: np.ndarray) -> float:
    implied = _implied(point)
    try:
        root = np.linalg.cholesky(implied)
    except np.linalg.LinAlgError:
        return inf
    return float(2 * np.log(np.diag(root)).sum() + np.trace(np.linalg.solve(implied, correlations)))


def _newton_step(correlations: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Negative curvature is taken as positive, so that the step always lowers the misfit at first."""
    gradient, hessian = _derivatives(correlations, point)
    curvatures, directions = np.linalg.eigh(hessian)
    lengths = gradient @ directions / np.maximum(np.abs(curvatures), _LEAST_CURVATURE)
    return -(directions @ lengths).reshape(point.shape)


def _derivatives(correlations: np.ndarray, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The misfit's gradient and Hessian, in the loadings and then the unique variances."""
    loadings = point[0]
    implied = _implied(point)
    inverse = np.linalg.inv(implied)
    slope = inverse @ (implied - correlations) @ inverse  # in each cell of Σ
    bend = inverse - 2 * slope
    inverse_loadings = inverse @ loadings
    bend_loadings = bend @ loadings
    crossed = np.outer(inverse_loadings, bend_loadings)
    in_loadings = 2 * slope + crossed + crossed.T
    in_loadings += inverse * (loadings @ bend_loadings) + bend * (loadings @ inverse_loadings)
    in_both = bend * inverse_loadings + inverse * bend_loadings
    gradient = np.concatenate([2 * slope @ loadings, np.diag(slope)])
    return gradient, np.block([[in_loadings, in_both], [in_both.T, inverse * bend]])
