"""What listwise deletion cost, how the deleted cases differ, and Little's test of MCAR."""

from dataclasses import dataclass

import numpy as np

from regpipe import limits
from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.variables import Categorical, Variable
from regpipe.inference.records import Reason, Test
from regpipe.models.linear.least_squares import blocks
from regpipe.numerics import distributions, moments

_MOST_PATTERN_CELLS = 3_000_000
_ITERATIONS = 500
_BLOCK = 16_384


@dataclass(frozen=True)
class Gaps:
    missing: int
    sole_gap: int  # rows lost to this variable alone


@dataclass(frozen=True)
class Difference:
    """Kept against deleted cases: means and Cohen's d, or for categories Cramér's V."""

    deleted_n: int
    effect: float
    test: Test
    kept_mean: float | None = None
    deleted_mean: float | None = None


@dataclass(frozen=True)
class Recovery:
    min_items: dict[str, int]
    rows: int


@dataclass(frozen=True)
class Missingness:
    share_deleted: float
    variables: dict[str, Gaps]
    differences: dict[str, Difference]
    little: Test
    recovery: Recovery | None


def missingness(eligible: Sample, gaps: dict[str, np.ndarray], recovery: Recovery | None) -> Missingness:
    """Rows count once each, unless they are frequencies. Tests are left out where cases are not a simple sample."""
    count = np.sum(list(gaps.values()), axis=0, dtype=np.int16)
    deleted, alone = count > 0, count == 1
    variables = {name: Gaps(int(gap.sum()), int((gap & alone).sum())) for name, gap in gaps.items()}
    if not deleted.any():
        return Missingness(0, variables, {}, Test(reason=Reason.NO_MISSING_VALUES), None)
    weights = np.ones(len(eligible)) if eligible.design.weights is None else np.nan_to_num(eligible.design.weights)
    counts = weights if eligible.design.weight_kind == "frequency" else np.ones(len(eligible))
    simple = eligible.design.weight_kind != "sampling" and eligible.design.clusters is None
    differences = {}
    for name, variable in eligible.variables.items():
        sides = [np.flatnonzero(side & ~gaps[name] & (weights > 0)) for side in (~deleted, deleted)]
        if min(map(len, sides)) > 1:
            differences[name] = _difference(variable, sides, weights if not simple else counts, counts, simple)
    little = little_test(list(eligible.variables.values()), counts) if simple else Test(reason=Reason.COMPLEX_DESIGN)
    return Missingness(float(deleted.mean()), variables, differences, little, recovery)


def _difference(
    variable: Variable, sides: list[np.ndarray], weights: np.ndarray, counts: np.ndarray, simple: bool
) -> Difference:
    n = np.array([counts[side].sum() for side in sides])
    untested = Test(reason=Reason.UNDEFINED if simple else Reason.COMPLEX_DESIGN)
    if isinstance(variable, Categorical):
        table = np.array([np.bincount(variable.codes[side], weights[side], len(variable.levels)) for side in sides])
        table = table[:, table.any(axis=0)]
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        chi2, df = float(((table - expected) ** 2 / expected).sum()), table.shape[1] - 1
        test = Test(chi2, distributions.chi2_p(chi2, df), df) if simple and df else untested
        return Difference(int(n[1]), float(np.sqrt(chi2 / table.sum())), test)
    groups = [(variable.values[side], weights[side]) for side in sides]
    kept, lost = (moments.mean(values, own) for values, own in groups)
    squares = n * [moments.mean((x - center) ** 2, own) for (x, own), center in zip(groups, (kept, lost), strict=True)]
    d = moments.ratio(lost - kept, np.sqrt(squares.sum() / (n.sum() - 2)))
    errors, test = squares / (n - 1) / n, untested
    if simple and errors.any():  # Welch's test
        t, df = (lost - kept) / np.sqrt(errors.sum()), errors.sum() ** 2 / (errors**2 / (n - 1)).sum()
        test = Test(float(t), float(distributions.t_p(t, df)))
    return Difference(int(n[1]), d, test, kept, lost)


def little_test(variables: list[Variable], counts: np.ndarray) -> Test:
    """Little (1988), with categories as indicators. EM runs on each pattern's sums, so its cost is free of n."""
    widths = [len(v.levels) - 1 if isinstance(v, Categorical) else 1 for v in variables]
    if sum(widths) > limits.MULTIVARIATE_COLUMNS:
        return Test(reason=Reason.TOO_MANY_VARIABLES)
    keys = np.zeros(len(counts), np.int64)
    for bit, variable in enumerate(variables):
        keys += ~variable.missing * (1 << bit)
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
    order = order[(keys[order] > 0) & (counts[order] > 0)]
    starts = np.flatnonzero(np.diff(keys[order], prepend=0))
    if len(starts) * sum(widths) ** 2 > _MOST_PATTERN_CELLS:
        return Test(reason=Reason.TOO_MANY_VARIABLES)
    seen = np.repeat((keys[order[starts], None] >> np.arange(len(variables))) & 1, widths, axis=1).astype(float)
    df = int(seen.sum()) - sum(widths)
    if df < 1:
        return Test(reason=Reason.UNDEFINED)
    sums = _pattern_sums(variables, counts, order, starts)
    try:
        statistic = _little_statistic(sums, seen)
    except np.linalg.LinAlgError:
        return Test(reason=Reason.UNDEFINED)
    return Test(statistic, distributions.chi2_p(statistic, df), df)


def _pattern_sums(variables: list[Variable], counts: np.ndarray, order: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each pattern's cross-products of a one and its standardised columns, with zero for a gap."""
    numeric = {i: own.values[~own.missing] for i, own in enumerate(variables) if not isinstance(own, Categorical)}
    scales = {i: (known.mean(), known.std() or 1) for i, known in numeric.items()}
    sums: dict[int, np.ndarray] = {}
    for span in blocks(len(order), _BLOCK):
        first, rows = span.start, order[span]
        columns = [np.ones(len(rows))]
        for i, own in enumerate(variable.take(rows) for variable in variables):
            if isinstance(own, Categorical):
                columns += [own.codes == level for level in range(1, len(own.levels))]
            else:
                columns.append(np.where(own.missing, 0, (own.values - scales[i][0]) / scales[i][1]))
        data = np.array(columns) * np.sqrt(counts[rows])
        inside = starts[(starts > first) & (starts < span.stop)] - first
        for pattern, block in enumerate(np.split(data, inside, axis=1), int((starts <= first).sum()) - 1):
            sums[pattern] = sums.get(pattern, 0) + block @ block.T
    return np.array(list(sums.values()))


def _little_statistic(sums: np.ndarray, seen: np.ndarray) -> float:
    sizes, size = sums[:, 0, 0], seen.shape[1]
    both, unseen = seen[:, :, None] * seen[:, None], np.eye(size) * (1 - seen)[:, None]
    mean, covariance = np.zeros(size), np.eye(size)
    for _ in range(_ITERATIONS):
        precision = np.linalg.inv(covariance * both + unseen) * both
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
        mean, covariance = new_mean, (new_covariance + new_covariance.T) / 2
    if moved > 1e-4 or np.linalg.eigvalsh(covariance)[0] < 1e-9:
        raise np.linalg.LinAlgError
    gaps = (sums[:, 0, 1:] / sizes[:, None] - mean) * seen
    return float(np.einsum("k,ki,kij,kj->", sizes, gaps, precision, gaps))
