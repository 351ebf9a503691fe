"""A search of the sample itself, with the account that a report gives of it."""

from dataclasses import dataclass
from math import exp

import numpy as np

from regpipe.models.linear.equation import Equation
from regpipe.numerics import moments
from regpipe.selection.linear.search import Moves, information, robust_tests, search
from regpipe.selection.linear.subsets import Subsets, allowed_subsets, best_subset
from regpipe.selection.space import Space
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


def by_steps(equation: Equation, space: Space, method: str, rule: SelectionSpec) -> tuple[np.ndarray, list[TraceStep]]:
    """The chosen terms, and the way there."""
    system = equation.system
    robust = robust_tests(system, space) if system.errors.kind != "classical" else None
    chosen, rounds = search(system.r, system.n, space, method, rule, robust)
    term_names = [term.name for term in equation.formula.terms]
    is_by_p = rule.criterion == "p"
    trace = []
    move = None
    p = None
    for reached in rounds:
        moves = reached.moves
        names = _move_names(moves, term_names)
        scores = [exp(score) if is_by_p else float(score) for score in reached.scores]
        step = TraceStep(
            move=move,
            p=p,
            r2=max(0.0, 1 - moves.sse / equation.total_ss),
            criterion=None if is_by_p else float(information(moves.sse, moves.size, system.n, rule.criterion)),
            candidates=dict(zip(names, scores, strict=True)),
        )
        trace.append(step)
        if reached.taken is not None:
            move = names[reached.taken]
            p = scores[reached.taken] if is_by_p else None
    return chosen, trace


def _move_names(moves: Moves, term_names: list[str]) -> list[str]:
    signs = ["+" if adds else "-" for adds in moves.adds]
    return [sign + term_names[term] for sign, term in zip(signs, moves.terms, strict=True)]


def by_subsets(equation: Equation, space: Space, criterion: str) -> tuple[np.ndarray, list[Subset]]:
    """The chosen terms, and the best few subsets of each size."""
    n = equation.system.n
    subsets = allowed_subsets(equation.system.r, space)
    term_counts = np.bitwise_count(subsets.masks)
    best = []
    for count in range(1, len(equation.formula.terms) + 1):
        of_this_size = subsets.take(np.flatnonzero(term_counts == count))
        best += [_described(equation, space, of_this_size, position) for position in _best_few(of_this_size, n)]
    return best_subset(subsets, space, n, criterion), best


def _best_few(subsets: Subsets, n: int) -> list[int]:
    scores = information(subsets.sse, subsets.sizes, n, "aic")
    if len(scores) > BEST_OF_EACH_SIZE:
        few = np.argpartition(scores, BEST_OF_EACH_SIZE)[:BEST_OF_EACH_SIZE].tolist()
    else:
        few = range(len(scores))
    return sorted(few, key=lambda position: (scores[position], subsets.masks[position]))


def _described(equation: Equation, space: Space, subsets: Subsets, position: int) -> Subset:
    system = equation.system
    n = system.n
    sse = float(subsets.sse[position])
    size = int(subsets.sizes[position])
    members = np.flatnonzero(space.members(int(subsets.masks[position])))
    unexplained = sse / equation.total_ss
    error_variance = system.full.sse / (n - system.size)
    return Subset(
        terms=[equation.formula.terms[member].name for member in members],
        r2=1 - unexplained,
        adj_r2=1 - unexplained * (n - equation.formula.intercept) / (n - size),
        cp=moments.ratio(sse, error_variance) - n + 2 * size,
        step_aic=float(information(sse, size, n, "aic")),
        step_bic=float(information(sse, size, n, "bic")),
    )
