"""A correlation is a simple regression, whose slope can be corrected for few clusters."""

import numpy as np

from regpipe.inference import few_clusters
from regpipe.inference.records import Estimate
from regpipe.models.linear.least_squares import LeastSquares
from regpipe.models.linear.standard_errors import estimates_of
from regpipe.models.model import Model
from regpipe.numerics.matrices import square_triangle


def allow_for_few_clusters(p: np.ndarray, columns: list[np.ndarray], model: Model) -> None:
    """Where a variable rests on few clusters, raises its p above the diagonal to that of the corrected slope on it."""
    if model.errors.tolerated_size > few_clusters.STRICT:
        return
    for i, predictor in enumerate(columns):
        for j, outcome in enumerate(columns):
            if j == i:
                continue
            slope = _simple_slope(predictor, outcome, model)
            if not slope.rests_on_few_clusters:  # which depends on the predictor alone
                break
            pair = min(i, j), max(i, j)
            p[pair] = np.maximum(p[pair], slope.p)


def _simple_slope(x: np.ndarray, y: np.ndarray, model: Model) -> Estimate:
    """With the model's design and errors, whatever its estimator."""
    design = model.design
    columns = np.array([np.ones(len(x)), x - x.mean(), y])
    if design.weights is not None:
        columns *= np.sqrt(design.weights)
    data = columns.T
    system = LeastSquares(("intercept", "slope"), data, square_triangle(data), design, model.errors)
    return estimates_of(system, system.full).coefficient(1, model.alpha)
