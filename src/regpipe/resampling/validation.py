"""How well a model predicts cases that it was not fitted to."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.errors import refusal
from regpipe.inference.records import Reason, Unavailable
from regpipe.models.capabilities import Folds, Resamples
from regpipe.models.coding import check_domain, transformed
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
    has_clusters = model.design.clusters is not None
    count = model.design.cluster_count if has_clusters else model.cases
    if folds > count:
        raise refusal(f"There are {folds} folds but only {count} {'clusters' if has_clusters else 'cases'}.")
    return count


def _dealt(model: Model, folds: int, rng: np.random.Generator) -> Folds:
    design = model.design
    units = check_folds(model, folds)
    if design.clusters is None and design.counts is not None:
        return _dealt_in_pieces(design.counts, folds, rng)
    fold_of_unit = rng.permutation(units) % folds
    return Folds(fold_of_unit if design.clusters is None else fold_of_unit[design.clusters])


def _dealt_in_pieces(counts: np.ndarray, folds: int, rng: np.random.Generator) -> Folds:
    cases = int(counts.sum())
    left = counts.astype(np.int64)
    rows = []
    taken = []
    for fold in range(folds):
        fold_size = len(range(fold, cases, folds))
        drawn = rng.multivariate_hypergeometric(left, fold_size)
        left = left - drawn
        rows.append(np.flatnonzero(drawn))
        taken.append(drawn[drawn > 0])
    fold_of = np.repeat(np.arange(folds), [len(in_fold) for in_fold in rows])
    return Folds(fold_of, rows=np.concatenate(rows), counts=np.concatenate(taken))


def cross_validate(model: Model, folds: int, seed: int) -> Accuracy | Unavailable:
    assert isinstance(model.fitted, Resamples)
    held_out = model.fitted.held_out(_dealt(model, folds, np.random.default_rng(seed)))
    if held_out.lost_folds > folds / 2:
        return Unavailable(Reason.LOSES_A_LEVEL)
    kept = ~np.isnan(held_out.errors)
    observed = held_out.observed[kept]
    if np.ptp(observed) == 0:
        return Unavailable(Reason.TOO_FEW_VALUES)
    weights = None if held_out.weights is None else held_out.weights[kept]
    accuracy = _accuracy(model, observed, held_out.errors[kept], weights)
    return replace(accuracy, folds=folds, lost_folds=held_out.lost_folds)


def validate_on(model: Model, second: Sample) -> Accuracy:
    outcome = model.formula.outcome
    if len(second) < 2:
        raise refusal("The second sample has fewer than two complete cases. Check its columns and missing codes.")
    check_domain(outcome, second.variables[outcome.variable], second.cases)
    observed = transformed(outcome, second.numbers(outcome.variable))
    if np.ptp(observed) == 0:
        raise refusal(f"{quote(outcome.variable)} has one value throughout the second sample. Check that column.")
    errors = observed - design_for(model, second) @ model.fitted.b()
    return _accuracy(model, observed, errors, second.design.weights)


def _accuracy(model: Model, observed: np.ndarray, errors: np.ndarray, weights: np.ndarray | None) -> Accuracy:
    baseline = moments.mean(observed, weights) if model.formula.intercept else 0
    variance = moments.mean((observed - baseline) ** 2, weights)
    mse = moments.mean(errors**2, weights)
    return Accuracy(
        n=moments.cases(len(errors), weights),
        r2=1 - moments.ratio(mse, variance),
        rmse=mse**0.5,
        mae=moments.mean(np.abs(errors), weights),
    )
