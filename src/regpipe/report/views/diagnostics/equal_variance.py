"""Whether the residuals spread equally."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.records import Test
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.views.checks import ShownTest, hc3_shift_text, shown_test
from regpipe.verdicts.assumptions import NOTABLE_SE_SHIFT, NOTABLE_SHARE, SERIOUS_SE_SHIFT, unequal_share
from regpipe.verdicts.checks import Status


@dataclass(frozen=True)
class Levene:
    label: str  # of the categorical predictor
    is_significant: bool
    survives_correction: bool  # for the number of such tests
    test: Markup


@dataclass(frozen=True)
class View:
    status: Status  # passed, minor, failed, handled, inconclusive or not_judged
    breusch_pagan: ShownTest
    levene: list[Levene]
    is_detected: bool  # whether a significant test explains some of the spread
    explained: float  # the largest share of the spread that one does
    explained_cutoff: float
    explains_much: bool  # whether that share reaches its cutoff
    hc3_shift: Markup | None  # the largest change of a standard error, as a percentage
    shift_cutoff: float  # higher where nothing is detected
    moves_errors: bool  # whether that change is over its cutoff


def build(context: FitContext) -> View:
    tests = context.results.diagnosis.tests
    check = context.results.checks["equal_variance"]
    explained = unequal_share(tests, check)
    is_detected = numbers.known(explained)
    return View(
        status=check.status,
        breusch_pagan=shown_test(context, tests.breusch_pagan),
        levene=_levene(context, tests.levene),
        is_detected=is_detected,
        explained=explained,
        explained_cutoff=NOTABLE_SHARE,
        explains_much="large" in check.findings,
        hc3_shift=hc3_shift_text(tests),
        shift_cutoff=NOTABLE_SE_SHIFT if is_detected else SERIOUS_SE_SHIFT,
        moves_errors="moves_errors" in check.findings,
    )


def _levene(context: FitContext, tests: dict[str, Test]) -> list[Levene]:
    return [
        Levene(
            label=context.label(variable),
            is_significant=context.is_significant(test.p),
            survives_correction=context.is_significant(test.p * len(tests)),
            test=phrases.test(test),
        )
        for variable, test in tests.items()
        if not test.reason
    ]
