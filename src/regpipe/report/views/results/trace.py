"""The table of the steps that each search for a model took."""

from dataclasses import dataclass

from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.selection.selected import TraceStep

_PERFECT_R2 = 0.999999999


@dataclass(frozen=True)
class View:
    criterion: str  # aic, bic or p
    keeps_some_always: bool  # whether a forward search starts with terms
    steps: TidyTable


def build(context: FitContext) -> View | None:
    selections = context.results.others["selection"] or {}
    traces = {method: selection.trace for method, selection in selections.items() if selection.trace}
    if not traces:
        return None
    criterion = next(iter(selections.values())).criterion
    columns = [
        Column("step"),
        Column("r2", numbers.share),
        Column("p", numbers.p_value) if criterion == "p" else Column("criterion", numbers.fixed),
    ]
    rows = []
    for method, trace in traces.items():
        rows.append(Row({"step": Word("method", (method,))}))
        rows += [_row(context, method, step) for step in trace]
    return View(
        criterion=criterion,
        keeps_some_always=bool(context.formula.always),
        steps=TidyTable("trace", columns, rows),
    )


def _row(context: FitContext, method: str, step: TraceStep) -> Row:
    # The criterion of a perfect fit is the logarithm of rounding error.
    is_perfect = context.fit.perfect and step.r2 > _PERFECT_R2
    values = {
        "step": _action(context, method, step.move),
        "r2": step.r2,
        "p": step.p,
        "criterion": numbers.ABSENT if is_perfect else step.criterion,
    }
    return Row(values, indented=True)


def _action(context: FitContext, method: str, move: str | None) -> Word:
    if move is None:
        return Word("start", (method,))
    sign, term = move[0], move[1:]
    return Word("add" if sign == "+" else "remove", (context.label(term),))
