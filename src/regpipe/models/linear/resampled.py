"""The statistics of bootstrap resamples and the errors of held-out folds, from the sums of their units."""

from collections.abc import Iterator

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.models.capabilities import Folds, HeldOut
from regpipe.models.linear.equation import Equation
from regpipe.models.linear.least_squares import LeastSquares
from regpipe.models.linear.resampling import Units
from regpipe.models.standardising import beta_scales_from


class LinearResampler:
    def __init__(self, equation: Equation, sample: Sample) -> None:
        self._equation = equation
        system = equation.system
        coding = equation.coding
        parts = [coding.part_values(part, sample.variables[part.variable]) for part in equation.formula.parts]
        self._part_ends = np.cumsum([len(columns) for columns in parts])
        self._units = Units(system, system.design.clusters, _moment_columns(system, parts))
        steps = [(), *equation.formula.cumulative_blocks.values()]
        self._step_sizes = [len(coding.positions(terms, with_intercept=True)) for terms in steps]

    def observed(self) -> np.ndarray:
        return self._statistics(self._units.whole()[None])[0]

    def draw(self, resamples: int, rng: np.random.Generator) -> np.ndarray:
        return np.concatenate([self._statistics(totals) for _, totals in self._units.resamples(resamples, rng)])

    def leave_one_out(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for totals, ways in self._units.leave_one_out():
            yield self._statistics(totals), ways

    def _statistics(self, totals: np.ndarray) -> np.ndarray:
        """A row for each row of totals."""
        system = self._equation.system
        factors = self._units.factors(totals)
        b = system.full.b + self._units.shifts(factors)
        # Entry k is the error of the model on the first k columns.
        sse = np.cumsum(np.square(factors @ system.r[:, -1])[:, ::-1], axis=1)[:, ::-1]
        with np.errstate(divide="ignore", invalid="ignore"):
            beta = b * self._beta_scales(totals).T
            r2 = 1 - sse[:, self._step_sizes] / sse[:, self._step_sizes[:1]]
        first_slope = int(self._equation.formula.intercept)
        return np.column_stack([b, beta[:, first_slope:], r2[:, -1], np.diff(r2)])

    def _beta_scales(self, totals: np.ndarray) -> np.ndarray:
        n, mass, *sums = self._units.extras(totals).T
        means, mean_squares = np.split(np.array(sums) / mass, 2)
        sds = np.sqrt((mean_squares - means**2) * n / (n - 1))
        *of_parts, of_outcome = np.split(sds, self._part_ends)
        by_part = dict(zip(self._equation.formula.parts, of_parts, strict=True))
        return beta_scales_from(self._equation.coding, by_part, of_outcome)


def _moment_columns(system: LeastSquares, parts: list[np.ndarray]) -> np.ndarray:
    """What must be totalled for the SDs of the parts and the outcome: cases, weights, values and their squares."""
    design = system.design
    values = np.concatenate([*parts, [system.outcome()]])
    values -= values.mean(axis=1, keepdims=True)
    cases = np.ones(system.rows) if design.counts is None else design.counts
    weights = np.ones(system.rows) if design.weights is None else design.weights
    return np.concatenate([[cases, weights], values * weights, values**2 * weights]).T


def held_out(system: LeastSquares, folds: Folds) -> HeldOut:
    if folds.rows is not None:
        pieces = system.on_rows(folds.rows, counts=folds.counts)
        assert pieces is not None  # they are the same cases
        system = pieces
    units = Units(system, folds.fold_of)
    shifts = units.shifts_without_each()
    errors = np.empty(system.rows)
    for fold, shift in enumerate(shifts):
        rows = units.rows_of(fold)
        errors[rows] = np.append(-system.full.b - shift, 1) @ system.data.T.take(rows, axis=1)
    return HeldOut(
        observed=system.outcome(),
        errors=system.unweighted(errors),
        weights=system.design.weights,
        lost_folds=int(np.isnan(shifts[:, 0]).sum()),
    )
