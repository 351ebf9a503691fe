"""Whether the residuals bend."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.diagnostics.residual_plots import MOST_PANELS
from regpipe.report import phrases
from regpipe.report.context import FitContext
from regpipe.report.views.checks import ShownTest, shown_test
from regpipe.verdicts.assumptions import NOTABLE_SHARE
from regpipe.verdicts.checks import Status

_MOST_SQUARES = 4


@dataclass(frozen=True)
class Square:
    label: str  # of the predictor
    share: float | None  # of the residual variance, that its square would remove
    test: Markup


@dataclass(frozen=True)
class View:
    status: Status  # passed, minor, failed, inconclusive or not_judged
    cutoff: float  # the share of the residual variance from which a departure matters
    reset: ShownTest
    reset_share: float | None  # of the residual variance
    reset_is_robust: bool
    model_has_curves: bool
    squares: list[Square]  # the significant ones, largest first
    squares_were_tested: bool
    has_several_predictors: bool
    has_numeric_predictors: bool
    has_categorical_predictors: bool
    plotted_predictors: int | None  # how many, where not all are
    predictor_figures: list[str]
    partial_figures: list[str]


def build(context: FitContext) -> View:
    results = context.results
    tests = results.diagnosis.tests
    check = results.checks["linearity"]
    curved = check.findings.get("curved", []) + check.findings.get("slightly_curved", [])
    predictor_count = len(context.formula.parts)
    return View(
        status=check.status,
        cutoff=NOTABLE_SHARE,
        reset=shown_test(context, tests.robust_reset),
        reset_share=tests.robust_reset.effect,
        reset_is_robust=results.spec.errors != "classical",
        model_has_curves=bool(results.probes.curves),
        squares=[_square(context, name) for name in curved[:_MOST_SQUARES]],
        squares_were_tested=bool(tests.curvature),
        has_several_predictors=predictor_count > 1,
        has_numeric_predictors=predictor_count > len(results.coding.factors),
        has_categorical_predictors=bool(results.coding.factors),
        plotted_predictors=MOST_PANELS if predictor_count > MOST_PANELS else None,
        predictor_figures=_pages(context, "predictors"),
        partial_figures=_pages(context, "partial"),
    )


def _square(context: FitContext, name: str) -> Square:
    test = context.results.diagnosis.tests.curvature[name]
    return Square(context.label(name), test.effect, phrases.test(test))


def _pages(context: FitContext, figure: str) -> list[str]:
    """A long figure runs on as `figure-2`, `figure-3` and so on."""
    return [name for name in context.charts if name.partition("-")[0] == figure]
