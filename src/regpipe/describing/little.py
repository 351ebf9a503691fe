"""Little's (1988) test that values are missing completely at random."""

import numpy as np

from regpipe import limits
from regpipe.data.sample.variables import Categorical, Variable
from regpipe.inference.records import Reason, Test
from regpipe.numerics import distributions
from regpipe.numerics.matrices import blocks

_MOST_PATTERN_CELLS = 3_000_000
_ITERATIONS = 500
_BLOCK = 16_384


def little_test(variables: list[Variable], counts: np.ndarray) -> Test:
    """With categories as indicators. EM runs on each pattern's sums, so its cost is free of n."""
    widths = [len(variable.levels) - 1 if isinstance(variable, Categorical) else 1 for variable in variables]
    if sum(widths) > limits.MULTIVARIATE_COLUMNS:
        return Test(reason=Reason.TOO_MANY_VARIABLES)
    patterns = np.zeros(len(counts), np.int64)  # bit i is set where a row has variable i
    for bit, variable in enumerate(variables):
        patterns += (~variable.missing).astype(np.int64) << bit
    order = np.argsort(patterns.astype(np.min_scalar_type(patterns.max())), kind="stable")
    order = order[(patterns[order] > 0) & (counts[order] > 0)]
    starts = np.flatnonzero(np.diff(patterns[order], prepend=0))
    if len(starts) * sum(widths) ** 2 > _MOST_PATTERN_CELLS:
        return Test(reason=Reason.TOO_MANY_VARIABLES)
    has_variable = (patterns[order[starts], None] >> np.arange(len(variables))) & 1
    seen = np.repeat(has_variable, widths, axis=1).astype(float)
    df = int(seen.sum()) - sum(widths)
    if df < 1:
        return Test(reason=Reason.UNDEFINED)
    sums = _pattern_sums(variables, counts, order, starts)
    try:
        statistic = _statistic(sums, seen)
    except np.linalg.LinAlgError:
        return Test(reason=Reason.UNDEFINED)
    return Test(statistic, distributions.chi2_p(statistic, df), df1=df)


def _pattern_sums(variables: list[Variable], counts: np.ndarray, order: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each pattern's cross-products of a one and its standardised columns, with zero for a gap."""
    scales = [_center_and_spread(variable) for variable in variables]
    sums: dict[int, np.ndarray] = {}
    for span in blocks(len(order), _BLOCK):
        rows = order[span]
        columns = [np.ones(len(rows))]
        for variable, (center, spread) in zip(variables, scales, strict=True):
            columns += _columns(variable.take(rows), center, spread)
        data = np.array(columns) * np.sqrt(counts[rows])
        first_pattern = int((starts <= span.start).sum()) - 1
        starts_inside = starts[(starts > span.start) & (starts < span.stop)] - span.start
        for pattern, block in enumerate(np.split(data, starts_inside, axis=1), first_pattern):
            sums[pattern] = sums.get(pattern, 0) + block @ block.T
    return np.array(list(sums.values()))


def _center_and_spread(variable: Variable) -> tuple[float, float]:
    if isinstance(variable, Categorical):
        return 0, 1
    known = variable.values[~variable.missing]
    return known.mean(), known.std() or 1


def _columns(variable: Variable, center: float, spread: float) -> list[np.ndarray]:
    if isinstance(variable, Categorical):
        return [variable.codes == level for level in range(1, len(variable.levels))]
    return [np.where(variable.missing, 0, (variable.values - center) / spread)]


def _statistic(sums: np.ndarray, seen: np.ndarray) -> float:
    """`seen` has a row for each pattern, with 1 for each column that it has."""
    sizes = sums[:, 0, 0]
    width = seen.shape[1]
    both_seen = seen[:, :, None] * seen[:, None]
    unseen = np.eye(width) * (1 - seen)[:, None]
    mean = np.zeros(width)
    covariance = np.eye(width)
    for _ in range(_ITERATIONS):
        precision = np.linalg.inv(covariance * both_seen + unseen) * both_seen
        slopes = covariance @ precision
        # Each pattern's expected values are a linear map of (1, its observed values).
        fill = np.concatenate([(mean - slopes @ mean)[:, :, None], slopes], axis=2)
        filled = fill @ sums
        new_mean = filled[:, :, 0].sum(axis=0) / sizes.sum()
        second = filled @ fill.transpose(0, 2, 1) + sizes[:, None, None] * (covariance - slopes @ covariance)
        new_covariance = second.sum(axis=0) / sizes.sum() - np.outer(new_mean, new_mean)
        moved = max(np.abs(new_mean - mean).max(), np.abs(new_covariance - covariance).max())
        if moved < 1e-8:
            break
        mean = new_mean
        covariance = (new_covariance + new_covariance.T) / 2
    if moved > 1e-4 or np.linalg.eigvalsh(covariance)[0] < 1e-9:
        raise np.linalg.LinAlgError
    gaps = (sums[:, 0, 1:] / sizes[:, None] - mean) * seen
    return float(np.einsum("k,ki,kij,kj->", sizes, gaps, precision, gaps))
