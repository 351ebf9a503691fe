"""Durbin and Watson's test of serial dependence in least-squares residuals."""

import numpy as np

from regpipe.inference.records import Reason, Test
from regpipe.numerics import distributions

_EXACT_BELOW = 100


def durbin_watson(residuals: np.ndarray, basis: np.ndarray) -> Test:
    """Two-sided: exact in small samples, and otherwise normal with the exact mean and variance."""
    n, size = basis.shape
    d = float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))
    if n - size < 2:
        return Test(d, reason=Reason.TOO_FEW_CASES)
    return Test(d, _exact_p(d, basis) if n < _EXACT_BELOW else _normal_p(d, basis))


def _exact_p(d: float, basis: np.ndarray) -> float:
    residual_space = np.linalg.qr(basis, "complete").Q[:, basis.shape[1] :]
    steps = np.diff(residual_space, axis=0)
    below = _probability_negative(np.linalg.eigvalsh(steps.T @ steps) - d)
    return float(np.clip(2 * min(below, 1 - below), 0, 1))


def _probability_negative(weights: np.ndarray) -> float:
    """Of a weighted sum of squared normals: Imhof's integral, by the trapezoid rule on a log scale."""
    step = 0.04
    scaled = np.exp(np.arange(-36, 36, step))[:, None] * weights
    integrand = np.sin(np.arctan(scaled).sum(axis=1) / 2) * np.exp(-np.log1p(scaled**2).sum(axis=1) / 4)
    return float(0.5 - step * integrand.sum() / np.pi)


def _normal_p(d: float, basis: np.ndarray) -> float:
    n, size = basis.shape
    df = n - size
    steps = np.diff(basis, axis=0)
    gram = steps.T @ steps
    # The squared second differences of the basis, with its ends reflected.
    second = 2 * np.trace(gram) - 2 * np.einsum("ij,ij->", steps[1:], steps[:-1])
    first_trace = 2 * (n - 1) - np.trace(gram)
    second_trace = 2 * (3 * n - 4) - 2 * second + np.square(gram).sum()
    mean = first_trace / df
    variance = 2 * (second_trace - first_trace * mean) / (df * (df + 2))
    return distributions.normal_p((d - mean) / np.sqrt(variance))
