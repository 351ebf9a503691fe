"""Tests that two slopes are equal."""

from dataclasses import dataclass

import numpy as np

from regpipe.errors import refusal
from regpipe.inference.estimates import infer
from regpipe.inference.records import Estimate, inline
from regpipe.models.fit import cumulative_blocks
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
    named = {column.name: i for i, column in enumerate(model.coding.columns) if column.term}
    singles = {term.name: own[0] for term in model.formula.terms if len(own := model.coding.positions([term])) == 1}
    positions = []
    for text in pair:
        if not (found := matches(text, named | singles)):
            hint = near_match(text, named) or f" It has {listing([quote(name) for name in named])}."
            raise refusal(f"compare names {quote(text)}, which is not a single slope of this model.{hint}")
        positions.append(int((named | singles)[found[0]]))
    if positions[0] == positions[1]:
        raise refusal(f"compare names {quote(pair[0])} twice. Give two different slopes.")
    return positions


def compare_slopes(model: Model, pair: tuple[str, str]) -> Comparison:
    positions, steps = slope_positions(model, pair), []
    for block, terms in cumulative_blocks(model).items():
        solution = model.solve(terms)
        if np.isin(positions, solution.columns).all():
            inference = infer(model.system, solution, model.alpha)
            contrast = (solution.columns == positions[0]) * 1.0 - (solution.columns == positions[1])
            scaled = contrast * np.nan_to_num(model.beta_scales[solution.columns])
            steps.append(SlopeDifference(block, inference.estimate(scaled), inference.estimate(contrast)))
    first, second = (model.coding.columns[i].name for i in positions)
    return Comparison(first, second, steps, steps[-1])
