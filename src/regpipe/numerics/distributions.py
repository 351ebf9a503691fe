"""Tail areas and quantiles. scipy.special has them all, and imports in half the time of scipy.stats."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy  # loads scipy.special on first use, so that reading stored results does not


def t_p(t: Any, df: Any) -> Any:
    return 2 * scipy.special.stdtr(df, -np.abs(t))


def t_critical(alpha: float, df: float) -> float:
    return float(-scipy.special.stdtrit(df, alpha / 2))


def f_p(f: float, df1: float, df2: float) -> float:
    return float(scipy.special.fdtrc(df1, df2, max(f, 0)))


def f_log_p(f: np.ndarray, df1: np.ndarray, df2: np.ndarray) -> np.ndarray:
    """Keeps its order where p itself underflows, by the leading terms of the incomplete beta function."""
    p = scipy.special.fdtrc(df1, df2, f)
    a = df2 / 2
    b = df1 / 2
    x = df2 / (df2 + df1 * f)
    with np.errstate(divide="ignore", invalid="ignore"):
        leading = a * np.log(x) + b * np.log1p(-x) - np.log(a) - scipy.special.betaln(a, b)
        tail = leading - np.log1p(-x * (a + b) / (a + 1))
        return np.where(p > 1e-290, np.log(p), tail)


def f_quantile(probability: float, df1: float, df2: float) -> float:
    return float(scipy.special.fdtri(df1, df2, probability))


def chi2_p(statistic: float, df: float) -> float:
    return float(scipy.special.chdtrc(df, max(statistic, 0)))


def chi2_critical(alpha: float, df: float) -> float:
    return float(scipy.special.chdtri(df, alpha))


def normal_cdf(z: Any) -> Any:
    return scipy.special.ndtr(z)


def normal_p(z: float) -> float:
    """Two-sided."""
    return float(2 * normal_cdf(-abs(z)))


def normal_quantile(probability: Any) -> Any:
    return scipy.special.ndtri(probability)


def f_power(noncentrality: float, df1: float, df2: float, alpha: float) -> float:
    miss = scipy.special.ncfdtr(df1, df2, noncentrality, f_quantile(1 - alpha, df1, df2))
    return 1.0 if np.isnan(miss) else float(1 - miss)  # NaN is underflow, far into the tail


def r2_cdf(r2: float, rho2: float, predictors: int, df: int) -> float:
    """The distribution of R² with normal random predictors: a negative binomial mixture of betas."""
    size = (predictors + df) / 2
    mean = size * rho2 / (1 - rho2)
    sd = np.sqrt(size * rho2) / (1 - rho2)
    low = max(0, int(mean - 9 * sd))
    high = int(mean + 20 * sd) + 20
    j = np.arange(low, high, max(1, (high - low) // 400), dtype=float)
    log_weights = scipy.special.xlogy(j, rho2) - scipy.special.betaln(size, j + 1) - np.log(size + j)
    weights = np.exp(log_weights - log_weights.max())
    return float(weights @ scipy.special.betainc(predictors / 2 + j, df / 2, r2) / weights.sum())


def first_true(holds: Callable[[float], bool], low: float, high: float, steps: int = 40) -> float:
    """Bisection, for a condition that holds from some point on."""
    for _ in range(steps):
        middle = (low + high) / 2
        if holds(middle):
            high = middle
        else:
            low = middle
    return high


def holm(p_values: list[float]) -> list[float]:
    p = np.array(p_values)
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted.tolist()
