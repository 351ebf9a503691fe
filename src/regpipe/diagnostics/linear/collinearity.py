"""Collinearity, from the triangle of a least-squares fit."""

import numpy as np

from regpipe.diagnostics.collinearity import Collinearity
from regpipe.models.linear.equation import Equation


def collinearity(equation: Equation) -> Collinearity:
    r = equation.system.r[:-1, :-1]
    _, singular, directions = np.linalg.svd(r / np.linalg.norm(r, axis=0))
    variances = (directions.T / singular) ** 2
    proportions = variances / variances.sum(axis=1, keepdims=True)
    return Collinearity(
        condition_indices=(singular[0] / singular).tolist(),
        variance_proportions=dict(zip(equation.coding.names, proportions.tolist(), strict=True)),
        additive_vif=_additive_vifs(equation),
    )


def _additive_vifs(equation: Equation) -> dict[str, float]:
    """Empty where there is no product or power to set aside."""
    if not equation.formula.multiplied:
        return {}
    simple = [term for term in equation.formula.terms if len(term.parts) == 1]
    solution = equation.solve(simple)
    vifs = {}
    for term in simple:
        positions = np.flatnonzero(np.isin(solution.columns, equation.coding.positions([term])))
        vifs[term.name] = equation.inflation(solution, positions) ** (1 / len(positions))
    return vifs
