"""The steps of a hierarchical regression."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.significance import Decision
from regpipe.models.fit import Change, Step
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext, overall_test
from regpipe.report.tidy import Column, Row, Span, TidyTable, Word
from regpipe.report.views.coefficients import coefficient_rows, estimate_columns


@dataclass(frozen=True)
class StepView:
    number: int
    block: str  # its name in the study file
    r2: float
    decision: Decision  # about what the step adds: significant, not_significant or untested
    reason: str | None  # why it is untested
    overall_test: Markup  # of the model up to this step
    change: Markup  # ΔR², with its test if it has one


@dataclass(frozen=True)
class View:
    outcome: str
    step_count: int
    first: StepView
    later: list[StepView]
    steps: TidyTable  # the coefficients of every step


def build(context: FitContext) -> View | None:
    steps = context.results.hierarchical
    if not steps:
        return None
    shown = [_step(context, number, step) for number, step in enumerate(steps, 1)]
    return View(
        outcome=context.outcome,
        step_count=len(steps),
        first=shown[0],
        later=shown[1:],
        steps=_table(context, steps, shown),
    )


def _step(context: FitContext, number: int, step: Step) -> StepView:
    return StepView(
        number=number,
        block=step.block,
        r2=step.fit.r2,
        decision=context.decide(step.fit.p if number == 1 else step.change.p_change),
        reason=step.change.reason,
        overall_test=overall_test(step.fit),
        change=_change(step.change),
    )


def _change(change: Change) -> Markup:
    gain = phrases.is_("Δ*R*²", numbers.share(change.delta_r2))
    if not numbers.known(change.p_change):
        return gain
    test = phrases.f_test(change.f_change, change.df_change, change.df_error, change.p_change, change=True)
    return Markup("{}, {}").format(gain, test)


def _table(context: FitContext, steps: list[Step], shown: list[StepView]) -> TidyTable:
    style = numbers.style_for_estimates(estimate for step in steps for estimate in step.fit.coefficients.values())
    columns = [
        Column("predictor"),
        *estimate_columns(context, style),
        Column("beta", numbers.fixed),
        Column("p", numbers.p_value),
    ]
    rows: list[Row | Span] = []
    for step, view in zip(steps, shown, strict=True):
        rows.append(Span(Word("step", (view,))))
        rows += [Row(values, indented=True) for values in coefficient_rows(context, step.fit)]
    return TidyTable("hierarchical", columns, rows)
