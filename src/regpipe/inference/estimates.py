"""What every estimator gives, and the tests and intervals that follow from that alone."""

from dataclasses import dataclass
from math import nan

import numpy as np

from regpipe.inference.covariance import Covariance
from regpipe.inference.records import Estimate, Reason, Test
from regpipe.inference.reference import Reference
from regpipe.numerics.matrices import quadratic_form, squared_lengths


@dataclass(frozen=True)
class Band:
    """Many fitted values, with what their intervals need."""

    fit: np.ndarray
    variance: np.ndarray  # NaN where it cannot be known
    critical: float

    def margin(self, further_variance: float = 0) -> np.ndarray:
        return self.critical * np.sqrt(self.variance + further_variance)


@dataclass(frozen=True)
class Estimates:
    """A contrast is a row of weights, one for each coefficient."""

    names: tuple[str, ...]
    b: np.ndarray
    covariance: Covariance
    df: float  # the covariance may give a contrast fewer
    reference: Reference

    def estimate(self, contrast: np.ndarray, alpha: float) -> Estimate:
        footing = self.covariance.for_estimate(contrast, self.df)
        b = float(contrast @ self.b)
        se = float(np.linalg.norm(contrast @ footing.root))
        if footing.reason or not se:
            se = 0 if footing.reason == Reason.PERFECT_FIT else nan
            return Estimate(b=b, se=se, t=nan, df=self.df, p=nan, ci_low=nan, ci_high=nan, reason=footing.reason)
        margin = self.reference.critical(alpha, footing.df) * se
        return Estimate(
            b=b,
            se=se,
            t=b / se,
            df=footing.df,
            p=self.reference.p(b / se, footing.df),
            ci_low=b - margin,
            ci_high=b + margin,
            correction=footing.correction,
        )

    def coefficient(self, position: int, alpha: float) -> Estimate:
        return self.estimate(np.eye(1, len(self.b), position)[0], alpha)

    def coefficients(self, alpha: float) -> dict[str, Estimate]:
        return {name: self.coefficient(position, alpha) for position, name in enumerate(self.names)}

    def band(self, rows: np.ndarray, alpha: float) -> Band:
        footing, is_unknown = self.covariance.for_rows(rows, self.df)
        variance = np.where(is_unknown, nan, squared_lengths(rows @ footing.root))
        return Band(rows @ self.b, variance, self.reference.critical(alpha, footing.df))

    def wald(self, contrasts: np.ndarray) -> Test:
        """That all these contrasts are zero."""
        count = len(contrasts)
        if not count:
            return Test(df1=count, df2=self.df, reason=Reason.NO_PREDICTORS)
        footing = self.covariance.for_test(contrasts, self.df)
        if footing.reason:
            return Test(df1=count, df2=self.df, reason=footing.reason)
        distance = quadratic_form(contrasts @ self.b, contrasts @ footing.root)
        return self.reference.wald_test(distance, count, footing)

    def joint(self, positions: np.ndarray) -> Test:
        """That all these coefficients are zero."""
        return self.wald(np.eye(len(self.b))[positions])
