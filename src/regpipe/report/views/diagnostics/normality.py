"""Whether the residuals are normal."""

from dataclasses import dataclass

from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.views.checks import ShownTest, shown_test
from regpipe.verdicts.assumptions import LARGE_SAMPLE, SHAPE_LIMITS
from regpipe.verdicts.checks import Status


@dataclass(frozen=True)
class View:
    status: Status  # passed, minor, failed, inconclusive or not_judged
    n: int
    has_shape: bool  # whether skewness and kurtosis are known
    skewness: float
    kurtosis: float  # excess
    skewness_cutoff: float
    kurtosis_cutoff: float
    has_test: bool
    shapiro_wilk: ShownTest
    is_small_sample: bool  # so that any departure matters
    is_weighted: bool  # whether the figure is


def build(context: FitContext) -> View:
    tests = context.results.diagnosis.tests
    check = context.results.checks["normality"]
    skewness_cutoff, kurtosis_cutoff = SHAPE_LIMITS[context.fit.n >= LARGE_SAMPLE]
    return View(
        status=check.status,
        n=context.fit.n,
        has_shape=numbers.known(tests.kurtosis),
        skewness=tests.skewness,
        kurtosis=tests.kurtosis,
        skewness_cutoff=skewness_cutoff,
        kurtosis_cutoff=kurtosis_cutoff,
        has_test=numbers.known(tests.shapiro_wilk.p),
        shapiro_wilk=shown_test(context, tests.shapiro_wilk),
        is_small_sample="small_sample" in check.findings,
        is_weighted=context.results.spec.weight_kind in ("precision", "sampling"),
    )
