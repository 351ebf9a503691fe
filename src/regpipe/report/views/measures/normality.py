"""Mardia's tests of the quantitative variables together."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.records import Unavailable
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    skewness: float
    skewness_test: Markup
    kurtosis: float
    kurtosis_test: Markup


def build(context: FitContext) -> View | None:
    mardia = context.described.mardia
    if isinstance(mardia, Unavailable) or len(context.described.descriptives) < 2:
        return None
    z = phrases.is_("*z*", numbers.statistic(mardia.kurtosis_test.statistic))
    return View(
        skewness=mardia.skewness,
        skewness_test=phrases.test(mardia.skewness_test),
        kurtosis=mardia.kurtosis,
        kurtosis_test=Markup("{}, {}").format(z, phrases.p_is(mardia.kurtosis_test.p)),
    )
