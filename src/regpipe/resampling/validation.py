"""How well a model predicts cases that it was not fitted to."""

from dataclasses import dataclass

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.errors import refusal
from regpipe.inference.records import Reason, Unavailable
from regpipe.models.coding import check_domain, transformed
from regpipe.models.linear.least_squares import LeastSquares
from regpipe.models.linear.resampling import Units
from regpipe.models.model import Model
from regpipe.models.prediction import design_for
from regpipe.names import quote
from regpipe.numerics import moments


@dataclass(frozen=True)
class Accuracy:
    n: int
    r2: float
    rmse: float
    mae: float
    folds: int | None = None
    lost_folds: int | None = None  # that held every case of some level


def check_folds(model: Model, folds: int) -> int:
    """Gives the number of units to deal: clusters where there are any, which stay whole."""
    clusters = model.system.clusters
    count = model.system.n if clusters is None else int(clusters.max()) + 1
    if folds > count:
        raise refusal(f"There are {folds} folds but only {count} {'cases' if clusters is None else 'clusters'}.")
    return count


def _dealt(model: Model, folds: int, rng: np.random.Generator) -> tuple[LeastSquares, np.ndarray]:
    """The cases, and each row's fold. A row that counts several cases is split among the folds that they go to."""
    system, units = model.system, check_folds(model, folds)
    if system.counts is None or system.clusters is not None:
        fold_of = rng.permutation(units) % folds
        return system, fold_of if system.clusters is None else fold_of[system.clusters]
    left, rows, counts = system.counts.astype(np.int64), [], []
    for fold in range(folds):
        drawn = rng.multivariate_hypergeometric(left, len(range(fold, units, folds)))
        left = left - drawn
        rows.append(np.flatnonzero(drawn))
        counts.append(drawn[drawn > 0])
    split = system.on_rows(np.concatenate(rows), counts=np.concatenate(counts))
    assert split is not None
    return split, np.repeat(np.arange(folds), list(map(len, rows)))


def cross_validate(model: Model, folds: int, seed: int) -> Accuracy | Unavailable:
    system, fold_of = _dealt(model, folds, np.random.default_rng(seed))
    units = Units(system, fold_of)
    shifts, errors = units.shifts_without_each(), np.empty(system.rows)
    for fold, shift in enumerate(shifts):
        rows = units.rows_of(fold)
        errors[rows] = np.append(-system.full.b - shift, 1) @ system.data.T.take(rows, axis=1)
    kept, lost = ~np.isnan(errors), int(np.isnan(shifts[:, 0]).sum())
    if lost > folds / 2:
        return Unavailable(Reason.LOSES_A_LEVEL)
    if np.ptp(system.unweighted(system.data[:, -1])[kept]) == 0:
        return Unavailable(Reason.TOO_FEW_VALUES)
    observed, weights = system.unweighted(system.data[:, -1]), None if system.weights is None else system.weights[kept]
    return Accuracy(*_accuracy(model, observed[kept], system.unweighted(errors)[kept], weights), folds, lost)


def validate_on(model: Model, second: Sample) -> Accuracy:
    outcome = model.formula.outcome
    if len(second) < 2:
        raise refusal("The second sample has fewer than two complete cases. Check its columns and missing codes.")
    check_domain(outcome, second.variables[outcome.variable], second.cases)
    observed = transformed(outcome, second.numbers(outcome.variable))
    if np.ptp(observed) == 0:
        raise refusal(f"{quote(outcome.variable)} has one value throughout the second sample. Check that column.")
    errors = observed - design_for(model, second) @ model.system.full.b
    return Accuracy(*_accuracy(model, observed, errors, second.design.weights))


def _accuracy(
    model: Model, observed: np.ndarray, errors: np.ndarray, weights: np.ndarray | None
) -> tuple[int, float, float, float]:
    baseline = moments.mean(observed, weights) * model.formula.intercept
    mse, variance = moments.mean(errors**2, weights), moments.mean((observed - baseline) ** 2, weights)
    n = moments.cases(len(errors), weights)
    return n, 1 - moments.ratio(mse, variance), mse**0.5, moments.mean(np.abs(errors), weights)
