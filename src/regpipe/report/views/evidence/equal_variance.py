"""The evidence on equal variance."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.views.checks import ShownTest, checked_model, hc3_shift_text, shown_test
from regpipe.verdicts.assumptions import NOTABLE_SHARE, unequal_share
from regpipe.verdicts.checks import Status


@dataclass(frozen=True)
class View:
    is_handled: bool  # by robust standard errors
    breusch_pagan: ShownTest
    unequal_by: list[str]  # the categorical predictors whose levels differ in spread
    explained: Markup | None  # the largest share of the spread that a significant test explains
    hc3_shift: Markup | None  # the largest change of a standard error, where the check found anything


def build(context: FitContext, trial: str | None = None) -> View:
    model = checked_model(context, trial)
    check = model.checks["equal_variance"]
    explained = unequal_share(model.tests, check)
    return View(
        is_handled=check.status == Status.HANDLED,
        breusch_pagan=shown_test(context, model.tests.breusch_pagan),
        unequal_by=context.labels(check.findings.get("levene", [])),
        explained=numbers.beside(explained, NOTABLE_SHARE) if numbers.known(explained) else None,
        hc3_shift=hc3_shift_text(model.tests) if check.findings else None,
    )
