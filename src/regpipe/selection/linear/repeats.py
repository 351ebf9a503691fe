"""A search repeated in bootstrap resamples, each of which is only a triangle unless robust tests need its cases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regpipe.models.linear.equation import Equation
from regpipe.models.linear.least_squares import LeastSquares, solve_triangle
from regpipe.models.linear.resampling import Units
from regpipe.selection.linear.search import information, robust_tests, search
from regpipe.selection.linear.subsets import Bound, allowed_subsets, best_subset
from regpipe.selection.space import Space
from regpipe.study.schema import SelectionSpec


@dataclass(frozen=True)
class Repeat:
    chosen: np.ndarray
    optimism: float  # its R² in the resample, less that of the same equation in the sample


class Repeats:
    def __init__(self, equation: Equation, rule: SelectionSpec) -> None:
        self._system = equation.system
        self._total_ss = equation.total_ss
        self._space = Space(equation.coding)
        self._rule = rule
        self._needs_cases = rule.criterion == "p" and self._system.errors.kind != "classical"

    def in_sample(self, method: str) -> tuple[np.ndarray, float]:
        """The chosen terms, and their R²."""
        system = self._system
        chosen = self._choose(system.r, method, system if self._needs_cases else None)
        return chosen, 1 - system.solve(self._space.columns_of(chosen)).sse / self._total_ss

    def in_resamples(
        self, methods: list[str], groups: np.ndarray | None, rng: np.random.Generator
    ) -> dict[str, list[Repeat]]:
        """Of whole groups, if there are any. Resamples that cannot be fitted are left out."""
        system = self._system
        repeats: dict[str, list[Repeat]] = {method: [] for method in methods}
        for r, total_ss, cases in self._resamples(groups, rng):
            for method in methods:
                chosen = self._choose(r, method, cases)
                solution = solve_triangle(r, self._space.columns_of(chosen))
                errors = system.r[:, -1] - system.r[:, solution.columns] @ solution.b
                optimism = float(errors @ errors) / self._total_ss - solution.sse / total_ss
                repeats[method].append(Repeat(chosen, optimism))
        return repeats

    def _resamples(
        self, groups: np.ndarray | None, rng: np.random.Generator
    ) -> Iterator[tuple[np.ndarray, float, LeastSquares | None]]:
        """The triangle of each, its total sum of squares and, where they are needed, its cases."""
        system = self._system
        units = Units(system, groups)
        for batch, totals in units.resamples(self._rule.resamples, rng):
            for times, r in zip(batch, units.factors(totals) @ system.r, strict=True):
                total_ss = float(np.square(r[len(self._space.base) :, -1]).sum())
                if not total_ss > 0:  # NaN, where the resample lost a level
                    continue
                if not self._needs_cases:
                    yield r, total_ss, None
                elif cases := _drawn_cases(system, groups, times):
                    yield r, total_ss, cases

    def _choose(self, r: np.ndarray, method: str, cases: LeastSquares | None) -> np.ndarray:
        n = self._system.n
        space = self._space
        criterion = self._rule.criterion
        if method != "subsets":
            robust = robust_tests(cases, space) if cases else None
            chosen, _ = search(r, n, space, method, self._rule, robust)
            return chosen
        # A backward search soon finds a good model, which spares most of the subsets.
        _, rounds = search(r, n, space, "backward", self._rule)
        good = rounds[-1].moves
        bound = Bound(n, criterion, reached=float(information(good.sse, good.size, n, criterion)))
        return best_subset(allowed_subsets(r, space, bound), space, n, criterion)


def _drawn_cases(system: LeastSquares, groups: np.ndarray | None, times: np.ndarray) -> LeastSquares | None:
    copies = times if groups is None else times[groups]
    if system.design.clusters is None:
        return system.with_counts(copies)
    rows = np.repeat(np.arange(system.rows), copies)
    # A cluster that is drawn twice counts as two.
    which_copy = np.arange(len(rows)) - np.repeat(np.cumsum(copies, dtype=int) - copies, copies)
    first_numbers = np.cumsum(times, dtype=int) - times
    return system.on_rows(rows, clusters=first_numbers[system.design.clusters[rows]] + which_copy)
