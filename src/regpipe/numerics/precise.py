"""Residuals in twice the working precision, by error-free transformations of ordinary doubles."""

from typing import Any

import numpy as np

from regpipe.numerics.matrices import blocks

_SPLITTER = 2.0**27 + 1


def _two_sum(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    total = a + b
    of_b = total - a
    return total, (a - (total - of_b)) + (b - of_b)


def _halves(a: Any) -> tuple[Any, Any]:
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high


def _two_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    a_high, a_low = _halves(a)
    b_high, b_low = _halves(b)
    product = a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _sum_rows(terms: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Adds along the first axis, in pairs, keeping what each addition rounds away."""
    lost = errors.sum(axis=0)
    while len(terms) > 1:
        half = len(terms) // 2
        totals, error = _two_sum(terms[:half], terms[half : 2 * half])
        terms = np.concatenate([totals, terms[2 * half :]])
        lost = lost + error.sum(axis=0)
    return _two_sum(terms[0], lost)


def residuals_and_gradient(data: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For data [X y]: r = y - Xb and X'r, each rounded only at the end."""
    signed = np.append(-b, 1)[:, None]
    residuals = []
    gradient_highs = []
    gradient_lows = []
    for rows in blocks(len(data)):
        block = data[rows]
        high, low = _sum_rows(*_two_product(block.T, signed))
        residuals.append(high)
        products, errors = _two_product(block, high[:, None])
        gradient_high, gradient_low = _sum_rows(products, errors + block * low[:, None])
        gradient_highs.append(gradient_high)
        gradient_lows.append(gradient_low)
    gradient, _ = _sum_rows(np.array(gradient_highs), np.array(gradient_lows))
    return np.concatenate(residuals), gradient[:-1]
