"""Selected models, with the trace of how each was reached."""

from dataclasses import dataclass

import numpy as np

from regpipe.inference.records import inline
from regpipe.models.fit import Fit, fit_terms
from regpipe.models.linear.equation import equation_of
from regpipe.models.model import Model
from regpipe.selection.linear.accounts import Subset, TraceStep, by_steps, by_subsets
from regpipe.selection.space import Space
from regpipe.study.schema import SelectionSpec


@dataclass(frozen=True)
class Selection:
    criterion: str
    selected: list[str]
    path: list[str] | None
    trace: list[TraceStep] | None
    best: list[Subset] | None
    fit: Fit = inline()


def select(model: Model, rule: SelectionSpec) -> dict[str, Selection]:
    equation = equation_of(model.fitted)
    space = Space(model.coding)
    fits: dict[bytes, Fit] = {}  # methods often agree
    selections = {}
    for method in dict.fromkeys(rule.methods):
        path = trace = best = None
        if method == "subsets":
            chosen, best = by_subsets(equation, space, rule.criterion)
        else:
            chosen, trace = by_steps(equation, space, method, rule)
            path = [step.move for step in trace if step.move]
        kept = [model.formula.terms[i] for i in np.flatnonzero(chosen)]
        if chosen.tobytes() not in fits:
            fits[chosen.tobytes()] = fit_terms(model, kept)
        selections[str(method)] = Selection(
            criterion=rule.criterion,
            selected=[term.name for term in kept],
            path=path,
            trace=trace,
            best=best,
            fit=fits[chosen.tobytes()],
        )
    return selections
