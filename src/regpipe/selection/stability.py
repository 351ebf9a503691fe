"""How far a selected model owes itself to chance: the whole search, repeated in bootstrap resamples."""

from dataclasses import dataclass

import numpy as np

from regpipe.inference.records import Reason, Unavailable
from regpipe.models.linear.least_squares import LeastSquares, solve_triangle
from regpipe.models.linear.resampling import Units
from regpipe.models.model import Model
from regpipe.selection.search import Space, information, robust_tests, search
from regpipe.selection.subsets import allowed_subsets, best_subset
from regpipe.study.schema import SelectionSpec

# A larger sample is dealt at random into this many bundles, which are resampled whole. Every case still counts.
BUNDLES = 1000
BUNDLED_ABOVE = 10_000


@dataclass(frozen=True)
class Stability:
    resamples: int
    lost: int
    inclusion: dict[str, float]
    same_model: float
    optimism: float
    corrected_r2: float


def stability(model: Model, rule: SelectionSpec, seed: int) -> dict[str, Stability | Unavailable]:
    system, space, rng = model.system, Space(model.coding), np.random.default_rng(seed)
    methods = [str(method) for method in dict.fromkeys(rule.methods)]
    if not system.full.sse:
        return dict.fromkeys(methods, Unavailable(Reason.PERFECT_FIT))
    groups = system.clusters
    if groups is None and system.counts is None and system.n > BUNDLED_ABOVE:
        groups = rng.permutation(system.n) % BUNDLES
    units = Units(system, groups)
    needs_cases = rule.criterion == "p" and system.errors != "classical"
    outcomes: dict[str, list[tuple[np.ndarray, float]]] = {method: [] for method in methods}
    for batch, totals in units.resamples(rule.resamples, rng):
        for times, r in zip(batch, units.factors(totals) @ system.r, strict=True):
            total = float(np.square(r[len(space.base) :, -1]).sum())
            resample = _resample(system, groups, times) if needs_cases and total > 0 else None
            for method in methods if total > 0 and (resample or not needs_cases) else ():
                chosen = _choose(r, system.n, space, method, rule, resample)
                solution = solve_triangle(r, space.columns_of(chosen))
                errors = system.r[:, -1] - system.r[:, solution.columns] @ solution.b
                outcomes[method].append((chosen, float(errors @ errors) / model.total_ss - solution.sse / total))
    return {
        method: _summary(
            model,
            space,
            _choose(system.r, system.n, space, method, rule, system if needs_cases else None),
            found,
            rule.resamples,
        )
        if len(found) >= rule.resamples / 4
        else Unavailable(Reason.LOSES_A_LEVEL)
        for method, found in outcomes.items()
    }


def _resample(system: LeastSquares, groups: np.ndarray | None, times: np.ndarray) -> LeastSquares | None:
    copies = times if groups is None else times[groups]
    if system.clusters is None:
        return system.with_counts(copies)
    rows = np.repeat(np.arange(system.rows), copies)
    # A cluster that is drawn twice counts as two.
    copy = np.arange(len(rows)) - np.repeat(np.cumsum(copies, dtype=int) - copies, copies)
    return system.on_rows(rows, (np.cumsum(times, dtype=int) - times)[system.clusters[rows]] + copy)


def _choose(
    r: np.ndarray, n: int, space: Space, method: str, rule: SelectionSpec, cases: LeastSquares | None
) -> np.ndarray:
    if method != "subsets":
        return search(r, n, space, method, rule, robust_tests(cases, space) if cases else None)[0]
    good = search(r, n, space, "backward", rule)[1][-1]
    reached = float(information(good.sse, good.size, n, rule.criterion))
    return best_subset(allowed_subsets(r, space, (n, rule.criterion, reached)), n, rule.criterion, len(space.widths))


def _summary(
    model: Model, space: Space, selected: np.ndarray, found: list[tuple[np.ndarray, float]], resamples: int
) -> Stability:
    chosen, optimism = np.array([terms for terms, _ in found]), float(np.mean([gap for _, gap in found]))
    r2 = 1 - model.system.solve(space.columns_of(selected)).sse / model.total_ss
    shares = dict(zip((term.name for term in model.formula.terms), chosen.mean(axis=0).tolist(), strict=True))
    same = float((chosen == selected).all(axis=1).mean())
    return Stability(resamples, resamples - len(found), shares, same, optimism, r2 - optimism)
