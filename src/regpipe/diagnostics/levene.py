"""Levene's test that groups have equal spreads."""

import numpy as np

from regpipe.inference.records import Reason, Test
from regpipe.numerics import distributions, moments
from regpipe.numerics.clouds import Piece


def levene(groups: list[Piece]) -> Test:
    """About the medians (Brown and Forsythe)."""
    sizes = np.array([moments.cases(len(values), counts) for values, counts in groups])
    means = np.empty(len(groups))
    variances = np.empty(len(groups))
    for i, (values, counts) in enumerate(groups):
        distances = np.abs(values - moments.quantiles(values, counts, [0.5]))
        means[i] = moments.mean(distances, counts)
        variances[i] = moments.mean((distances - means[i]) ** 2, counts)
    between = float(sizes @ (means - sizes @ means / sizes.sum()) ** 2)
    within = float(sizes @ variances)
    df1 = len(groups) - 1
    df2 = int(sizes.sum()) - len(groups)
    if df2 < 1 or within <= 1e-20 * between:
        return Test(reason=Reason.TOO_FEW_CASES)
    f = between / df1 / (within / df2)
    return Test(f, distributions.f_p(f, df1, df2), df1=df1, df2=df2, effect=between / (between + within))
