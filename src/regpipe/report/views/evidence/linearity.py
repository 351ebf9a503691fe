"""The evidence on linearity."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.checks import ShownTest, checked_model, shown_test
from regpipe.verdicts.assumptions import NOTABLE_SHARE


@dataclass(frozen=True)
class View:
    reset: ShownTest
    reset_share: float | None  # of the residual variance
    most_curved: str | None  # of the predictors with significant curvature
    curved_share: float | None  # of the residual variance, that its square would remove
    cutoff: float  # of those shares


def build(context: FitContext, trial: str | None = None) -> View:
    model = checked_model(context, trial)
    found = model.checks["linearity"].findings
    curved = found.get("curved") or found.get("slightly_curved")
    return View(
        reset=shown_test(context, model.tests.robust_reset),
        reset_share=model.tests.robust_reset.effect,
        most_curved=context.label(curved[0]) if curved else None,
        curved_share=model.tests.curvature[curved[0]].effect if curved else None,
        cutoff=NOTABLE_SHARE,
    )
