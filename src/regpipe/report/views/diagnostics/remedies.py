"""The trials of the usual remedies for a failed check."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from regpipe.report.context import FitContext
from regpipe.report.tidy import Row, Span, TidyTable, Word
from regpipe.report.views.checks import CHECK_COLUMNS, check_row, checked_model, hc3_shift_text
from regpipe.stages.analyses.diagnosis import Remedy


@dataclass(frozen=True)
class Trial:
    kind: str  # square (of a predictor), or log or sqrt (of the outcome)
    label: str  # of that predictor or outcome
    r2: float
    cured: list[str]  # the failed checks that then find nothing
    still_detected: list[str]  # those that find a departure under its cutoff
    hc3_shift: Markup | None  # where that alone is left of unequal variance
    failing: list[str]  # the checks that then need attention
    helps: bool
    changed: list[str]  # the terms whose conclusion changes


@dataclass(frozen=True)
class View:
    trials: list[Trial]
    transforms_outcome: bool  # whether some trial does
    checks: TidyTable  # of the model as specified, and with each remedy


def build(context: FitContext) -> View | None:
    remedies = context.results.diagnosis.remedies
    if not remedies:
        return None
    trials = [_trial(context, remedy) for remedy in remedies]
    return View(
        trials=trials,
        transforms_outcome=any(remedy.kind != "square" for remedy in remedies),
        checks=_table(context, trials),
    )


def _trial(context: FitContext, remedy: Remedy) -> Trial:
    only_errors_shift = remedy.still_detected != remedy.eases
    return Trial(
        kind=remedy.kind,
        label=_changed_variable(context, remedy),
        r2=remedy.r2,
        cured=remedy.cures,
        still_detected=remedy.still_detected,
        hc3_shift=hc3_shift_text(remedy.tests) if only_errors_shift else None,
        failing=remedy.still_failing,
        helps=bool(remedy.cures or remedy.eases),
        changed=context.labels(remedy.changed_decisions),
    )


def _changed_variable(context: FitContext, remedy: Remedy) -> str:
    if remedy.kind != "square":
        return context.outcome
    square = remedy.formula.terms[-1]
    return context.label(square.parts[0].name)


def _table(context: FitContext, trials: list[Trial]) -> TidyTable:
    rows: list[Row | Span] = [Span(Word("as_specified", (context.fit.r2,)))]
    rows += _rows(context, trial=None)
    for trial in trials:
        rows.append(Span(Word("with_remedy", (trial,))))
        rows += _rows(context, trial.kind)
    return TidyTable("remedies", CHECK_COLUMNS, rows)


def _rows(context: FitContext, trial: str | None) -> list[Row]:
    checks = checked_model(context, trial).checks
    names = context.results.diagnosis.checks_in_trials
    return [replace(check_row(name, checks[name], trial), indented=True) for name in names]
