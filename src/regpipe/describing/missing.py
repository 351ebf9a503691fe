"""What listwise deletion cost, and how the deleted cases differ."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.variables import Categorical
from regpipe.describing.little import little_test
from regpipe.inference.records import Reason, Test
from regpipe.numerics import distributions, moments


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


@dataclass(frozen=True)
class _Side:
    """The kept or the deleted cases that have some variable."""

    rows: np.ndarray
    weights: np.ndarray
    n: float


def missingness(
    eligible: Sample, gaps: dict[str, np.ndarray], recovery: Recovery | None, *, no_tests: Reason | None
) -> Missingness:
    """`no_tests` is the reason to go without them, if there is one.

    In a test, rows count once each unless they are frequencies. Without tests, means and effects are weighted.
    """
    gaps_in_row = np.sum(list(gaps.values()), axis=0, dtype=np.int16)
    deleted = gaps_in_row > 0
    has_one_gap = gaps_in_row == 1
    variables = {name: Gaps(int(gap.sum()), int((gap & has_one_gap).sum())) for name, gap in gaps.items()}
    if not deleted.any():
        return Missingness(0, variables, differences={}, little=Test(reason=Reason.NO_MISSING_VALUES), recovery=None)
    design = eligible.design
    weights = np.ones(len(eligible)) if design.weights is None else np.nan_to_num(design.weights)
    counts = weights if design.weight_kind == "frequency" else np.ones(len(eligible))

    def side(members: np.ndarray) -> _Side:
        rows = np.flatnonzero(members & (weights > 0))
        return _Side(rows, weights=weights[rows] if no_tests else counts[rows], n=counts[rows].sum())

    differences = {}
    for name, variable in eligible.variables.items():
        kept = side(~deleted & ~gaps[name])
        lost = side(deleted & ~gaps[name])
        if len(kept.rows) < 2 or len(lost.rows) < 2:
            continue
        if isinstance(variable, Categorical):
            difference = _difference_in_levels(variable, kept, lost)
        else:
            difference = _difference_in_means(variable.values, kept, lost)
        differences[name] = replace(difference, test=Test(reason=no_tests)) if no_tests else difference
    little = Test(reason=no_tests) if no_tests else little_test(list(eligible.variables.values()), counts)
    return Missingness(float(deleted.mean()), variables, differences, little, recovery)


def _difference_in_levels(variable: Categorical, kept: _Side, lost: _Side) -> Difference:
    levels = len(variable.levels)
    table = np.array([np.bincount(variable.codes[side.rows], side.weights, levels) for side in (kept, lost)])
    table = table[:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    chi2 = float(((table - expected) ** 2 / expected).sum())
    df = table.shape[1] - 1
    test = Test(chi2, distributions.chi2_p(chi2, df), df1=df) if df else Test(reason=Reason.UNDEFINED)
    return Difference(deleted_n=int(lost.n), effect=float(np.sqrt(chi2 / table.sum())), test=test)


def _difference_in_means(values: np.ndarray, kept: _Side, lost: _Side) -> Difference:
    """By Welch's test."""
    kept_mean, kept_ss = _mean_and_ss(values, kept)
    lost_mean, lost_ss = _mean_and_ss(values, lost)
    gap = lost_mean - kept_mean
    n = np.array([kept.n, lost.n])
    ss = np.array([kept_ss, lost_ss])
    variances = ss / (n - 1) / n  # of the two means
    test = Test(reason=Reason.UNDEFINED)
    if variances.any():
        t = gap / np.sqrt(variances.sum())
        df = variances.sum() ** 2 / (variances**2 / (n - 1)).sum()
        test = Test(float(t), float(distributions.t_p(t, df)))
    return Difference(
        deleted_n=int(lost.n),
        effect=moments.ratio(gap, np.sqrt(ss.sum() / (n.sum() - 2))),
        test=test,
        kept_mean=kept_mean,
        deleted_mean=lost_mean,
    )


def _mean_and_ss(values: np.ndarray, side: _Side) -> tuple[float, float]:
    values = values[side.rows]
    mean = moments.mean(values, side.weights)
    return mean, side.n * moments.mean((values - mean) ** 2, side.weights)
