"""Tests that two slopes are equal."""

from dataclasses import dataclass

import numpy as np

from regpipe.errors import refusal
from regpipe.inference.records import Estimate, inline
from regpipe.models.model import Model
from regpipe.names import listing, matches, near_match, quote


@dataclass(frozen=True)
class SlopeDifference:
    """The first slope less the second. The standardised one takes the SDs as fixed."""

    block: str
    standardized: Estimate
    raw: Estimate = inline()


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    steps: list[SlopeDifference]
    final: SlopeDifference = inline()


def slope_positions(model: Model, pair: tuple[str, str]) -> list[int]:
    """A slope is named as its coefficient, or as its term where that has one column."""
    coefficients = {column.name: i for i, column in enumerate(model.coding.columns) if column.term}
    slopes = coefficients | model.coding.single_columns()
    positions = []
    for text in pair:
        found = matches(text, slopes)
        if not found:
            hint = near_match(text, coefficients) or f" It has {listing([quote(name) for name in coefficients])}."
            raise refusal(f"compare names {quote(text)}, which is not a single slope of this model.{hint}")
        positions.append(slopes[found[0]])
    if positions[0] == positions[1]:
        raise refusal(f"compare names {quote(pair[0])} twice. Give two different slopes.")
    return positions


def compare_slopes(model: Model, pair: tuple[str, str]) -> Comparison:
    """In each step that has both."""
    first, second = slope_positions(model, pair)
    steps = []
    for block, terms in model.formula.cumulative_blocks.items():
        columns = model.coding.positions(terms, with_intercept=True)
        if first not in columns or second not in columns:
            continue
        estimates = model.estimates(terms)
        contrast = (columns == first).astype(float) - (columns == second)
        scaled = contrast * np.nan_to_num(model.beta_scales[columns])
        standardized = estimates.estimate(scaled, model.alpha)
        steps.append(SlopeDifference(block, standardized, raw=estimates.estimate(contrast, model.alpha)))
    names = model.coding.names
    return Comparison(names[first], names[second], steps, final=steps[-1])
