"""Residuals in twice the working precision, by error-free transformations of ordinary doubles."""

from typing import Any

import numpy as np

_SPLITTER = 2.0**27 + 1
_BLOCK = 8192


def _two_sum(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    total = a + b
    of_b = total - a
    return total, (a - (total - of_b)) + (b - of_b)


def _halves(a: Any) -> tuple[Any, Any]:
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high


def _two_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _sum_rows(terms: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Adds along the first axis, in pairs, keeping what each addition rounds away."""
    lost = errors.sum(axis=0)
    while len(terms) > 1:
        half = len(terms) // 2
        totals, error = _two_sum(terms[:half], terms[half : 2 * half])
        terms, lost = np.concatenate([totals, terms[2 * half :]]), lost + error.sum(axis=0)
    return _two_sum(terms[0], lost)


def residuals_and_gradient(data: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For data [X y]: r = y - Xb and X'r, each rounded only at the end."""
    signed, residuals, highs, lows = np.append(-b, 1)[:, None], [], [], []
    for start in range(0, len(data), _BLOCK):
        block = data[start : start + _BLOCK]
        high, low = _sum_rows(*_two_product(block.T, signed))
        products, errors = _two_product(block, high[:, None])
        gradient = _sum_rows(products, errors + block * low[:, None])
        residuals.append(high)
        highs.append(gradient[0])
        lows.append(gradient[1])
    return np.concatenate(residuals), _sum_rows(np.array(highs), np.array(lows))[0][:-1]
