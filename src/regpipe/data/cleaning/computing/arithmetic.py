"""The arithmetic of expressions, on arrays with NaN for a missing value."""

from collections.abc import Callable, Iterable

import numpy as np

from regpipe.study.rules import COMPARISONS

# Binary arithmetic gives 64 / 1.6^2 as 24.999999999999993, which would fall below a cut at 25.
_DECIMALS = 6
_SLIP = 1e-12  # relative
_CANCELLED = 1e-14  # of a sum's first term


def settled(values: np.ndarray) -> np.ndarray:
    """Each value that is a short decimal but for rounding error, as that decimal."""
    short = np.round(values, _DECIMALS)
    if np.array_equal(short, values):
        return values
    return np.where(np.abs(short - values) <= _SLIP * np.abs(values), short, values)


def where_known(result: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
    """Missing in, missing out."""
    for values in inputs:
        result = np.where(np.isnan(values), np.nan, result)
    return result


def _add(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    total = left + right
    return np.where(np.abs(total) <= _CANCELLED * np.abs(left), 0, total)


def _comparison(compare: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Callable[..., np.ndarray]:
    return lambda left, right: where_known(compare(settled(left), settled(right)), left, right)


OPERATORS: dict[str, Callable[..., np.ndarray]] = {
    "+": _add,
    "-": lambda left, right: _add(left, -right),
    "*": np.multiply,
    "/": np.divide,
    "^": lambda base, exponent: where_known(base**exponent, base, exponent),
    "and": np.minimum,
    "or": np.maximum,
    "==": _comparison(np.equal),
    "!=": _comparison(np.not_equal),
    **{sign: _comparison(compare) for sign, compare in COMPARISONS.items()},
}
FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "floor": lambda values: np.floor(settled(values)),
    "ceiling": lambda values: np.ceil(settled(values)),
}


def rounded(values: np.ndarray, digits: int) -> np.ndarray:
    """Half away from zero, as SPSS and Excel round."""
    whole = np.floor(settled(np.abs(values) * 10.0**digits) + 0.5)
    return np.copysign(whole / 10.0**digits if digits > 0 else whole * 10.0**-digits, values)


def banded(values: np.ndarray, cuts: list[float]) -> np.ndarray:
    return where_known(np.searchsorted(cuts, settled(values), side="right") + 1, values)


def row_statistic(function: str, columns: Iterable[np.ndarray], rows: int, least: int) -> np.ndarray:
    """Takes one column at a time, so that a hundred items need no more memory than two."""
    count = np.zeros(rows)
    if function == "sd":
        result = _standard_deviation(columns, count)
    elif function in ("min", "max"):
        result = np.full(rows, np.nan)
        for values in columns:
            count += ~np.isnan(values)
            (np.fmin if function == "min" else np.fmax)(result, values, out=result)
    else:
        result = np.zeros(rows)
        for values in columns:
            is_known = ~np.isnan(values)
            count += is_known
            np.add(result, values, out=result, where=is_known)
        if function == "mean":
            result /= count
    return np.where(count >= least, result, np.nan)


def _standard_deviation(columns: Iterable[np.ndarray], count: np.ndarray) -> np.ndarray:
    """About each row's first value, so that equal answers give exactly zero. Fills in `count`."""
    origin = np.full(len(count), np.nan)
    total = np.zeros(len(count))
    squares = np.zeros(len(count))
    for values in columns:
        is_known = ~np.isnan(values)
        count += is_known
        np.copyto(origin, values, where=np.isnan(origin))
        distance = values - origin
        distance[~is_known] = 0
        total += distance
        squares += np.square(distance, out=distance)
    return np.sqrt(np.maximum(squares - total * total / count, 0) / (count - 1))


def group_means(values: np.ndarray, groups: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
    """A row with no value of its own still has its group's mean. A group of -1 has none."""
    is_known = ~np.isnan(values)
    weights = is_known if counts is None else is_known * counts
    totals = np.bincount(groups + 1, np.where(is_known, values, 0) * weights)
    means = totals / np.bincount(groups + 1, weights)
    means[:1] = np.nan
    return means[groups + 1]
