"""What the views of the checks share: their tests as a sentence shows them, and the rows of their tables."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.diagnostics.assumptions import Assumptions
from regpipe.inference.records import Test
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, Word
from regpipe.stages.analyses.diagnosis import Diagnosis, Remedy
from regpipe.verdicts.assumptions import NOTABLE_SE_SHIFT, SERIOUS_SE_SHIFT
from regpipe.verdicts.checks import Check

CHECK_COLUMNS = (Column("check"), Column("evidence"), Column("verdict"))


@dataclass(frozen=True)
class ShownTest:
    reason: str | None  # why there is no test
    is_significant: bool
    statistic: float
    p: float
    text: Markup  # the whole F or chi-square test, if it is one


def shown_test(context: FitContext, test: Test) -> ShownTest:
    return ShownTest(
        reason=test.reason,
        is_significant=context.is_significant(test.p),
        statistic=test.statistic,
        p=test.p,
        text=Markup() if test.df1 is None else phrases.test(test),
    )


def check_row(name: str, check: Check, trial: str | None = None) -> Row:
    """`trial` is the kind of remedy whose model was checked, or None for the model as specified."""
    cells = {
        "check": Word("check_name", (name,)),
        "evidence": Word("check_evidence", (name, trial)),
        "verdict": Word("check_verdict", (check.status,)),
    }
    return Row(cells)


def remedy_of_kind(context: FitContext, kind: str) -> Remedy:
    return next(remedy for remedy in context.results.diagnosis.remedies if remedy.kind == kind)


def checked_model(context: FitContext, trial: str | None) -> Diagnosis | Remedy:
    """The tests and verdicts of the model with that kind of remedy, or of the model as specified."""
    return context.results.diagnosis if trial is None else remedy_of_kind(context, trial)


def hc3_shift_text(tests: Assumptions) -> Markup | None:
    if not numbers.known(tests.hc3_shift):
        return None
    return numbers.beside(tests.hc3_shift, NOTABLE_SE_SHIFT, SERIOUS_SE_SHIFT)


def reduced_size(context: FitContext) -> float | None:
    """The independent cases that the sample is worth, unless that prints as its size."""
    effective = context.results.sample_size.effective
    return None if numbers.count(effective) == numbers.count(context.fit.n) else effective
