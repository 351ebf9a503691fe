"""The evidence on the normality of the residuals."""

from dataclasses import dataclass

from regpipe.inference.records import Reason
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.views.checks import checked_model


@dataclass(frozen=True)
class View:
    reason: str | None  # why not even the shape is known
    has_test: bool
    p: float  # of the Shapiro-Wilk test
    skewness: float
    kurtosis: float  # excess
    is_small_sample: bool  # so that any departure matters


def build(context: FitContext, trial: str | None = None) -> View:
    model = checked_model(context, trial)
    tests = model.tests
    reason = None
    if not numbers.known(tests.kurtosis):
        reason = tests.shapiro_wilk.reason or Reason.TOO_FEW_CASES
    return View(
        reason=reason,
        has_test=numbers.known(tests.shapiro_wilk.p),
        p=tests.shapiro_wilk.p,
        skewness=tests.skewness,
        kurtosis=tests.kurtosis,
        is_small_sample="small_sample" in model.checks["normality"].findings,
    )
