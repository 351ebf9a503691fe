"""Selected models, with the trace of how each was reached."""

from dataclasses import dataclass
from math import exp

import numpy as np

from regpipe.inference.records import inline
from regpipe.models.fit import Fit, fit_terms
from regpipe.models.model import Model
from regpipe.numerics import moments
from regpipe.selection.search import Round, Space, information, robust_tests, search
from regpipe.selection.subsets import Subsets, allowed_subsets, best_subset, members
from regpipe.study.schema import SelectionSpec

BEST_OF_EACH_SIZE = 3


@dataclass(frozen=True)
class TraceStep:
    move: str | None  # None for the model that the search starts from
    p: float | None
    r2: float
    criterion: float | None  # AIC or BIC after the move, on the scale of step_aic
    candidates: dict[str, float]  # the criterion or p of each move that was open next


@dataclass(frozen=True)
class Subset:
    terms: list[str]
    r2: float
    adj_r2: float
    cp: float
    step_aic: float
    step_bic: float


@dataclass(frozen=True)
class Selection:
    criterion: str
    selected: list[str]
    path: list[str] | None
    trace: list[TraceStep] | None
    best: list[Subset] | None
    fit: Fit = inline()


def select(model: Model, rule: SelectionSpec) -> dict[str, Selection]:
    system, space, terms = model.system, Space(model.coding), model.formula.terms
    robust = robust_tests(system, space) if system.errors != "classical" else None
    fits: dict[bytes, Fit] = {}
    selections = {}
    for method in dict.fromkeys(rule.methods):
        path = trace = best = None
        if method == "subsets":
            subsets = allowed_subsets(system.r, space)
            chosen, best = (
                best_subset(subsets, system.n, rule.criterion, len(terms)),
                _best_of_each_size(model, subsets),
            )
        else:
            chosen, rounds = search(system.r, system.n, space, method, rule, robust)
            trace = _trace(model, rounds, rule.criterion)
            path = [step.move for step in trace if step.move]
        kept = [terms[i] for i in np.flatnonzero(chosen)]
        if chosen.tobytes() not in fits:
            fits[chosen.tobytes()] = fit_terms(model, kept)
        names = [term.name for term in kept]
        selections[str(method)] = Selection(rule.criterion, names, path, trace, best, fits[chosen.tobytes()])
    return selections


def _trace(model: Model, rounds: list[Round], criterion: str) -> list[TraceStep]:
    names, by_p = [term.name for term in model.formula.terms], criterion == "p"
    steps, move, p = [], None, None
    for at in rounds:
        moves = ["-+"[adding] + names[term] for term, adding in zip(at.terms.tolist(), at.adds.tolist(), strict=True)]
        candidates = dict(zip(moves, map(exp if by_p else float, at.scores), strict=True))
        value = None if by_p else float(information(at.sse, at.size, model.system.n, criterion))
        steps.append(TraceStep(move, p, max(0.0, 1 - at.sse / model.total_ss), value, candidates))
        if at.move is not None:
            move = moves[at.move]
            p = candidates[move] if by_p else None
    return steps


def _best_of_each_size(model: Model, subsets: Subsets) -> list[Subset]:
    system, terms, n = model.system, model.formula.terms, model.system.n
    counts, variance = np.bitwise_count(subsets.masks), system.full.sse / (n - system.size)
    best = []
    for count in range(1, len(terms) + 1):
        own = subsets.take(np.flatnonzero(counts == count))
        scores = information(own.sse, own.sizes, n, "aic")
        few = (
            np.argpartition(scores, BEST_OF_EACH_SIZE)[:BEST_OF_EACH_SIZE]
            if len(scores) > BEST_OF_EACH_SIZE
            else range(len(scores))
        )
        for i in sorted(few, key=lambda i: (scores[i], own.masks[i])):
            sse, size = float(own.sse[i]), int(own.sizes[i])
            best.append(
                Subset(
                    [terms[j].name for j in np.flatnonzero(members(int(own.masks[i]), len(terms)))],
                    r2=1 - sse / model.total_ss,
                    adj_r2=1 - sse / model.total_ss * (n - model.formula.intercept) / (n - size),
                    cp=moments.ratio(sse, variance) - n + 2 * size,
                    step_aic=float(scores[i]),
                    step_bic=float(information(sse, size, n, "bic")),
                )
            )
    return best
