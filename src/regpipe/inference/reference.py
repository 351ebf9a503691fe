"""The distribution against which estimates are tested."""

from enum import Enum, auto

from regpipe.inference.covariance import Footing
from regpipe.inference.records import Test
from regpipe.numerics import distributions


class Reference(Enum):
    T = auto()  # and F for several contrasts
    NORMAL = auto()  # and chi-square for several; the df play no part

    def p(self, ratio: float, df: float) -> float:
        """Two-sided, of an estimate over its standard error."""
        if self is Reference.NORMAL:
            return distributions.normal_p(ratio)
        return float(distributions.t_p(ratio, df))

    def critical(self, alpha: float, df: float) -> float:
        if self is Reference.NORMAL:
            return -float(distributions.normal_quantile(alpha / 2))
        return distributions.t_critical(alpha, df)

    def wald_test(self, wald: float, count: int, footing: Footing) -> Test:
        """Of `count` contrasts, whose squared distance from zero in standard errors is `wald`."""
        if self is Reference.NORMAL:
            return Test(wald, distributions.chi2_p(wald, count), df1=count, correction=footing.correction)
        f = footing.f_scale * wald / count
        p = distributions.f_p(f, count, footing.df)
        return Test(f, p, df1=count, df2=footing.df, correction=footing.correction)
