"""Spotting missing codes that nobody declared, such as -99 among ages."""

import numpy as np

from regpipe.data.entries.cells import Cells
from regpipe.data.entries.languages import languages
from regpipe.names import as_number, number_text

_REPEATED_DIGITS = [int(digit * size) for digit in "789" for size in range(2, 9)]  # 77, 888, 9999
_JUST_BELOW_NINES = [10**size - less for size in range(2, 9) for less in (2, 3)]  # 98, 997
_POSITIVE = [*_REPEATED_DIGITS, *_JUST_BELOW_NINES, 99.9, 999.9, 99.99]
_CODES = np.array([*_POSITIVE, *(-code for code in _POSITIVE), -9, -8, -7])
_ALSO_SCORES = np.arange(-6, 0)
_RATING_CODES = (7, 8, 9)


def is_non_answer(words: str) -> bool:
    return any(language.key(words) in language.no_answer for language in languages())


def suspected_codes(cells: Cells, *, is_quantity: bool, by_label: bool = True) -> list[float]:
    """A category may well be coded 9, and the report shows it by name. In a quantity it would pass unseen."""
    found = _labelled(cells) if is_quantity and by_label else []
    ends = [np.fmin.reduce(cells.numbers), np.fmax.reduce(cells.numbers)]
    if np.isin(ends, [*_CODES, *_ALSO_SCORES, *_RATING_CODES]).any():
        present = ~np.isnan(cells.numbers) & (cells.counts > 0)
        values, entry = np.unique(cells.numbers[present], return_inverse=True)
        counts = np.bincount(entry, cells.counts[present]).astype(int)
        far = _small_negatives(values)
        far += _far_outside(*_without(far, values, counts))
        if is_quantity:
            near = _past_the_ratings(*_without(far, values, counts)) + _piled_up(values, counts)
            found += far + _unlabelled(near, cells)
        else:
            found += _unlabelled(far, cells)
    return sorted(set(map(float, found)))


def _without(codes: list[float], values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = ~np.isin(values, codes)
    return values[kept], counts[kept]


def _unlabelled(codes: list[float], cells: Cells) -> list[float]:
    return [code for code in codes if number_text(code) not in cells.labels]


def _labelled(cells: Cells) -> list[float]:
    """Codes that the file calls Refused or the like. One between real answers is the middle of the scale."""
    codes = [as_number(code) for code, label in cells.labels.items() if is_non_answer(label)]
    given = [code for code in codes if code is not None and (cells.numbers == code).any()]
    if not given:
        return []
    rest = cells.numbers[~np.isin(cells.numbers, given)]
    return [code for code in given if not ((rest < code).any() and (rest > code).any())]


def _small_negatives(values: np.ndarray) -> list[float]:
    """-1 to -6 are also real scores, so they count only below values that start at zero or above."""
    small = values[np.isin(values, _ALSO_SCORES)]
    rest = values[~np.isin(values, [*_CODES, *_ALSO_SCORES])]
    if not len(small) or len(rest) < 3 or rest[0] < 0 or -small[0] == rest[-1]:
        return []
    is_whole = not (rest % 1).any()
    if rest[0] == 0 and is_whole:  # change scores run through zero too, but reach about as far below it as above
        return small.tolist() if rest[-1] >= 4 * len(small) and (len(small) < 3 or rest[-1] > 30) else []
    stands_apart = rest[0] - small[-1] >= 2 * np.diff(rest).max() and (is_whole or len(rest) > 20)
    return small.tolist() if stands_apart or (is_whole and small[0] == -1) else []


def _far_outside(values: np.ndarray, counts: np.ndarray) -> list[float]:
    customary = np.isin(values, _CODES)
    ordinary = ~customary & (values != -1)  # a -1 may be a code too, and must not hide a -9
    rest = values[ordinary]
    if not len(rest):
        return []
    low, high = rest[0], rest[-1]
    if len(rest) == 1:  # a tick box holds 1, or a code for being left alone
        return values[customary].tolist() if low in (0, 1) else []
    spread = np.sqrt(np.cov(rest, fweights=counts[ordinary], ddof=0))
    margin = max((high - low) / 2, 2 * spread, 2 * np.diff(rest).max())
    gap = np.maximum(low - values, values - high)
    isolated = (gap > margin) & ((counts < counts.sum() / 4) | (gap > 5 * (high - low)))
    has_other_sign = (values < 0) & (low >= 0)
    return values[customary & (isolated | has_other_sign)].tolist()


def _past_the_ratings(values: np.ndarray, counts: np.ndarray) -> list[float]:
    """An 8 or 9 after ratings that stop short. A count thins out instead, so its gaps have few cases beside them."""
    if len(values) < 3 or values[0] not in (0, 1) or values[-1] not in (8, 9):
        return []
    ratings = int(np.cumprod(values == values[0] + np.arange(len(values))).sum())
    codes = values[ratings:]
    if ratings < 2 or not len(codes) or not np.isin(codes, _RATING_CODES).all():
        return []
    unused = codes[0] - values[ratings - 1] - 1
    is_cliff = unused * counts[ratings - 1 :].sum() >= 15 and counts[ratings:].sum() < counts.sum() / 4
    return codes.tolist() if is_cliff and counts.sum() >= 20 else []


def _piled_up(values: np.ndarray, counts: np.ndarray) -> list[float]:
    """Several people at 99 when nobody is in the years just below, as among ages that reach the eighties."""
    codes = values[values >= 97]
    rest = values[values < 97]
    if len(rest) < 10 or not np.isin(codes, (97, 98, 99)).all() or counts[len(rest) :].sum() < 3:
        return []
    return codes.tolist() if codes[0] - rest[-1] > max(8, 2 * np.diff(rest[-10:]).max()) else []
