"""Who was analysed, on the variables under `participants`."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from math import nan
from typing import TypeVar

import numpy as np

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.disclosure import FEWEST_ROWS, WITHHELD
from regpipe.data.sample.score import Scored, variable_of
from regpipe.data.sample.variables import Categorical, Variable
from regpipe.describing.descriptives import frequencies
from regpipe.inference.records import Reason
from regpipe.names import number_text
from regpipe.numerics import moments

Amount = TypeVar("Amount", int, float)


@dataclass(frozen=True)
class Characteristic:
    """One variable, in the cases that have a value. Weights apply as they do to the descriptives.

    A quantity has a mean, and categories have counts. Numbers with at most two values may be codes, and have both.
    """

    n: int
    mean: float | None = None
    sd: float | None = None
    min: float | None = None
    max: float | None = None
    counts: dict[str, int] | None = None
    shares: dict[str, float] | None = None
    per_person: "Characteristic | None" = None  # where people have several rows, which agree in it and in weight
    reason: Reason | None = None
    rare_answers: tuple[str, ...] = field(default=(), metadata={"json": "hidden"})  # that could identify someone

    def pooling(self, levels: Collection[str]) -> "Characteristic":
        """With those levels as one, which comes last and has no name."""
        if self.counts is None or self.shares is None or self.counts.keys().isdisjoint(levels):
            return self
        return replace(
            self,
            counts=_pooled(self.counts, levels),
            shares=_pooled(self.shares, levels),
            per_person=self.per_person and self.per_person.pooling(levels),
            rare_answers=(),
        )


Participants = dict[str, Characteristic]


def run(cleaned: Cleaned, scored: Scored) -> Participants | None:
    return {name: _described(name, cleaned, scored) for name in cleaned.recipe.described} or None


def _described(name: str, cleaned: Cleaned, scored: Scored) -> Characteristic:
    sample = scored.sample
    variable = variable_of(cleaned, name).take(scored.analysed)
    has_value = np.flatnonzero(~variable.missing)
    variable = variable.take(has_value)
    weights = None if sample.design.weights is None else sample.design.weights[has_value]
    rows = sample.cases.rows[has_value]
    persons = rows if sample.cases.persons is None else sample.cases.persons[rows]
    found = _characteristic(variable, weights)
    if sample.people:
        found = replace(found, per_person=_per_person(variable, weights, persons))
    if isinstance(variable, Categorical) and name not in cleaned.recipe.variables:  # a model names its own levels
        found = replace(found, rare_answers=_rare_answers(variable, persons, cleaned.measures[name].write_ins))
    return found


def _characteristic(variable: Variable, weights: np.ndarray | None) -> Characteristic:
    if isinstance(variable, Categorical):
        return _categories(variable.without_empty_levels(), weights)
    values = variable.values
    if not len(values):
        return Characteristic(0, nan, nan, nan, nan, reason=Reason.TOO_FEW_CASES)
    n = moments.cases(len(values), weights)
    low, high = float(values.min()), float(values.max())
    found = Characteristic(n)
    if np.all((values == low) | (values == high)):
        codes = tuple(map(number_text, sorted({low, high})))
        found = _categories(Categorical((values > low).astype(np.int16), codes), weights)
    return replace(
        found,
        mean=moments.mean(values, weights),
        sd=moments.spread(values, weights),
        min=low,
        max=high,
        reason=Reason.TOO_FEW_CASES if n < 2 else None,
    )


def _categories(variable: Categorical, weights: np.ndarray | None) -> Characteristic:
    levels = frequencies(variable, weights)
    return Characteristic(
        n=moments.cases(len(variable.codes), weights),
        counts={level: frequency.n for level, frequency in levels.items()},
        shares={level: frequency.share for level, frequency in levels.items()},
    )


def _per_person(variable: Variable, weights: np.ndarray | None, persons: np.ndarray) -> Characteristic | None:
    _, first_rows, person_of_row = np.unique(persons, return_index=True, return_inverse=True)
    values = variable.codes if isinstance(variable, Categorical) else variable.values
    for column in (values, weights):
        if column is not None and not np.array_equal(column, column[first_rows][person_of_row]):
            return None
    return _characteristic(variable.take(first_rows), None if weights is None else weights[first_rows])


def _rare_answers(variable: Categorical, persons: np.ndarray, write_ins: tuple[str, ...]) -> tuple[str, ...]:
    """An answer is no commoner for standing in many rows of one person."""
    rare = []
    for level in write_ins:
        givers = np.unique(persons[variable.codes == variable.levels.index(level)])
        if 0 < len(givers) < FEWEST_ROWS:
            rare.append(level)
    return tuple(rare)


def _pooled(amounts: dict[str, Amount], levels: Collection[str]) -> dict[str, Amount]:
    pooled = {level: amount for level, amount in amounts.items() if level not in levels}
    pooled[WITHHELD] = sum(amount for level, amount in amounts.items() if level in levels)
    return pooled
