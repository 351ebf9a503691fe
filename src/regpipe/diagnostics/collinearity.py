"""Condition indices, and the inflation that remains without products and powers."""

from dataclasses import dataclass

import numpy as np

from regpipe.models.fit import inflation
from regpipe.models.model import Model


@dataclass(frozen=True)
class Collinearity:
    condition_indices: list[float]
    variance_proportions: dict[str, list[float]]  # of each coefficient, by dimension
    additive_vif: dict[str, float]  # per df, among the terms that are no product or power


def collinearity(model: Model) -> Collinearity:
    r = model.system.r[:-1, :-1]
    _, singular, directions = np.linalg.svd(r / np.linalg.norm(r, axis=0))
    variances = (directions.T / singular) ** 2
    proportions = variances / variances.sum(axis=1, keepdims=True)
    simple = [term for term in model.formula.terms if len(term.parts) == 1]
    solution, additive = model.solve(simple), {}
    for term in simple if len(simple) < len(model.formula.terms) else ():
        positions = np.flatnonzero(np.isin(solution.columns, model.coding.positions([term])))
        additive[term.name] = inflation(model, solution, positions) ** (1 / len(positions))
    return Collinearity(
        (singular[0] / singular).tolist(), dict(zip(model.coding.names, proportions.tolist(), strict=True)), additive
    )
