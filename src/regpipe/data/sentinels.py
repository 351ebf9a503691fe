"""Spotting missing codes that nobody declared, such as -99 among ages."""

import numpy as np

_POSITIVE = [*(digit * (10**size - 1) // 9 for digit in (7, 8, 9) for size in range(2, 9)), 99.9, 999.9, 99.99]
_POSITIVE += [10**size - less for size in range(2, 9) for less in (2, 3)]
_CODES = np.array([*_POSITIVE, *(-code for code in _POSITIVE), -9, -8, -7, -1])


def suspected_codes(numbers: np.ndarray, counts: np.ndarray) -> list[float]:
    """Customary codes that stand isolated, far outside the rest. Takes distinct values and their frequencies."""
    if not np.isin([np.fmin.reduce(numbers), np.fmax.reduce(numbers)], _CODES).any():
        return []
    present = ~np.isnan(numbers) & (counts > 0)
    numbers, counts = numbers[present], counts[present]
    customary = np.isin(numbers, _CODES)
    if len(rest := np.unique(numbers[~customary])) < 2:
        return []
    low, high = rest[0], rest[-1]
    widest_gap = np.diff(rest).max()
    spread = np.sqrt(np.cov(numbers[~customary], fweights=counts[~customary], ddof=0))

    def stands_apart(code: float) -> bool:
        gap = max(low - code, code - high)
        share = counts[numbers == code].sum() / counts.sum()
        if code == -1:  # also a real score, so only where the rest are codes that start at 1
            return bool(low >= 1 and len(rest) > 2 and np.all(rest == np.round(rest)))
        if code < 0 <= low:
            return True
        isolated = gap > max((high - low) / 2, 2 * spread, 2 * widest_gap)
        return bool(isolated and (share < 0.25 or gap > 5 * (high - low)))

    return [float(code) for code in np.unique(numbers[customary]) if stands_apart(code)]
