"""Shapiro-Wilk's test for residuals, and Mardia's for the variables together."""

import warnings
from dataclasses import dataclass

import numpy as np

from regpipe import limits
from regpipe.diagnostics.counted_w import counted_w
from regpipe.inference.records import Reason, Test, Unavailable
from regpipe.numerics import distributions, moments
from regpipe.numerics.matrices import blocks, null_columns, triangle

SHAPIRO_CASES = 5000  # the most for which its p holds


@dataclass(frozen=True)
class Mardia:
    skewness: float
    skewness_test: Test
    kurtosis: float
    kurtosis_test: Test


def shapiro_wilk(values: np.ndarray, counts: np.ndarray | None = None) -> Test:
    n = moments.cases(len(values), counts)
    if n < 3:
        return Test(reason=Reason.TOO_FEW_CASES)
    extent = np.ptp(values)
    if not extent:
        return Test(reason=Reason.TOO_FEW_VALUES)
    if counts is not None and n > SHAPIRO_CASES:
        return Test(counted_w(values, counts), reason=Reason.TOO_MANY_CASES)

    from scipy import stats  # slow to import, and no other stage needs it

    cases = values if counts is None else np.repeat(values, counts)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*For N > 5000", UserWarning)  # of the p, which is then left out
        result = stats.shapiro(cases / extent)  # scipy takes values in very small units for a constant
    if n > SHAPIRO_CASES:
        return Test(float(result.statistic), reason=Reason.TOO_MANY_CASES)
    return Test(float(result.statistic), float(result.pvalue))


def mardia(columns: list[np.ndarray], counts: np.ndarray | None = None) -> Mardia | Unavailable:
    """From third moments of the whitened variables, not from all pairs of cases, so it is linear in n."""
    n = moments.cases(len(columns[0]), counts)
    size = len(columns)
    if size > limits.MULTIVARIATE_COLUMNS:
        return Unavailable(Reason.TOO_MANY_VARIABLES)
    centered = np.array([column - moments.mean(column, counts) for column in columns])
    r = triangle((centered if counts is None else centered * np.sqrt(counts)).T)
    if n <= size + 1 or len(null_columns(r)):
        return Unavailable(Reason.UNDEFINED)
    whitening = np.linalg.inv(r).T * n**0.5
    third = np.zeros((size, size, size))  # filled where the second index is at least the first
    fourth = 0.0
    for rows in blocks(len(columns[0]), 4096):
        z = whitening @ centered[:, rows]
        times = 1 if counts is None else counts[rows]
        for i in range(size):
            third[i, i:] += (z[i] * times * z[i:]) @ z.T
        fourth += float((np.square(np.square(z).sum(axis=0)) * times).sum())
    skewness = float(((2 - np.eye(size))[:, :, None] * (third / n) ** 2).sum())
    kurtosis = fourth / n
    chi2 = n * skewness / 6
    df = size * (size + 1) * (size + 2) // 6
    deviate = (kurtosis - size * (size + 2)) / (8 * size * (size + 2) / n) ** 0.5
    return Mardia(
        skewness=skewness,
        skewness_test=Test(chi2, distributions.chi2_p(chi2, df), df1=df),
        kurtosis=kurtosis,
        kurtosis_test=Test(deviate, distributions.normal_p(deviate)),
    )
