"""Tests that rest on few clusters, where the usual clustered errors (CR1) call too much significant.

Such a test is made with CR2 errors on Satterthwaite's df, or for several contrasts by Hotelling's approximation
(Pustejovsky and Tipton, 2018). If even that cannot be trusted, it is withheld.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regpipe.inference.cluster_leverage import ClusterLeverage
from regpipe.numerics import distributions

CORRECTION = "cr2"
VERY_FEW = 15
FEW_IN_ALL = 30
FEW_FOR_A_PREDICTOR = 10
# How often a test at .05 may be expected to reject a true null hypothesis, and still be left as it is.
ALWAYS = 0.0
STRICT = 0.07
CUSTOMARY = 0.15
UNCORRECTED = 1.0
_LEAST_DF = 1.5  # two clusters give one
_LEAST_SHARE_SEEN = 0.99


def tolerated_size(clusters: np.ndarray, columns: Iterable[np.ndarray]) -> float:
    """CR1 is the custom with many clusters, so there only a gross failure overrules it."""
    firsts = np.unique(clusters, return_index=True)[1]
    if len(firsts) < VERY_FEW:
        return ALWAYS
    if len(firsts) < FEW_IN_ALL:
        return STRICT
    for column in columns:
        values, counts = np.unique(column[firsts], return_counts=True)
        if counts.max() > len(firsts) - FEW_FOR_A_PREDICTOR:
            departing = clusters[~np.isclose(column, values[counts.argmax()], rtol=1e-12, atol=0)]
            if np.count_nonzero(np.bincount(departing)) < FEW_FOR_A_PREDICTOR:
                return STRICT
    return CUSTOMARY


@dataclass(frozen=True)
class Correction:
    df: float  # of the denominator
    scale: float  # for the Wald F
    is_usable: bool


@dataclass(frozen=True)
class FewClusters:
    leverage: ClusterLeverage
    coefficient_root: np.ndarray  # maps a contrast onto the orthonormal columns
    scores: np.ndarray
    inflation: float  # CR1's factor on the variance
    tolerated: float

    @cached_property
    def root(self) -> np.ndarray:
        """Of the CR2 covariance."""
        return self.coefficient_root @ np.asarray(np.linalg.qr(self.leverage.adjusted(self.scores), "r")).T

    def correction(self, contrasts: np.ndarray) -> Correction | None:
        """None where the test is sound as it is."""
        if not self._needs_correcting(contrasts):
            return None
        count = len(contrasts)
        estimate = self.leverage.variance_along(self._directions(contrasts), adjusted=True)
        df = estimate.df - count + 1
        is_usable = df >= _LEAST_DF and estimate.shares[0] >= _LEAST_SHARE_SEEN
        return Correction(df, scale=df / estimate.df if is_usable else np.nan, is_usable=bool(is_usable))

    def _directions(self, contrasts: np.ndarray) -> np.ndarray:
        return np.asarray(np.linalg.qr((contrasts @ self.coefficient_root).T).Q.T)

    def _needs_correcting(self, contrasts: np.ndarray) -> bool:
        if self.tolerated == ALWAYS:
            return True
        if len(contrasts) > 1 and any(self._needs_correcting(row[None]) for row in contrasts):
            return True
        is_judged = len(contrasts) == 1 or self.tolerated <= STRICT
        return is_judged and self._expected_size(contrasts) > self.tolerated

    def _expected_size(self, contrasts: np.ndarray) -> float:
        count = len(contrasts)
        estimate = self.leverage.variance_along(self._directions(contrasts), adjusted=False)
        df = estimate.df - count + 1
        if df < _LEAST_DF:
            return 1
        bias = self.inflation / float(np.mean(1 / estimate.shares))
        critical = distributions.f_quantile(0.95, count, self.leverage.count - 1)
        return distributions.f_p(critical * bias * df / estimate.df, count, df)
