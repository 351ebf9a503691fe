"""What turns each b into a beta: the product of the SDs of its term's parts, over the outcome's."""

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.models.coding import Coding, cross
from regpipe.numerics import moments
from regpipe.study.terms import Part


def beta_scales_in(coding: Coding, sample: Sample, outcome: np.ndarray) -> np.ndarray:
    weights = sample.design.weights
    spreads = {}
    for part in coding.formula.parts:
        columns = coding.part_values(part, sample.variables[part.variable])
        spreads[part] = np.array([moments.spread(column, weights) for column in columns])
    return beta_scales_from(coding, spreads, moments.spread(outcome, weights))


def beta_scales_from(coding: Coding, spreads: dict[Part, np.ndarray], outcome_spread: float | np.ndarray) -> np.ndarray:
    """Spreads may have a further axis of resamples. The intercept has no beta."""
    scales = [cross(spreads[part] ** power for part, power in term.powers.items()) for term in coding.formula.terms]
    if coding.formula.intercept:
        scales.insert(0, np.full_like(scales[0][:1], np.nan))
    return np.concatenate(scales) / outcome_spread
