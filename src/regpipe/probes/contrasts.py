"""Rows of the design at chosen values, with other covariates at their means and other factors weighted equally."""

from collections.abc import Mapping

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.inference.estimates import infer
from regpipe.inference.records import Estimate
from regpipe.models.coding import cross, transformed
from regpipe.models.model import Model
from regpipe.numerics import moments
from regpipe.study.terms import Part

Setting = Mapping[str, float | str]  # raw values or levels, by variable


class Contrasts:
    def __init__(self, model: Model, sample: Sample) -> None:
        self.model, self.sample, self.coding = model, sample, model.coding
        self.inference = infer(model.system, model.system.full, model.alpha)
        numeric = [name for name in model.formula.predictors if name not in self.coding.factors]
        self.means = {name: moments.mean(sample.numbers(name), sample.design.weights) for name in numeric}
        self._powers = [term.powers for term in model.formula.terms]
        self._typical = {part: self._value(part, {}) for part in model.formula.parts}

    def _value(self, part: Part, setting: Setting) -> np.ndarray:
        value = setting.get(part.variable, self.means.get(part.variable))
        if factor := self.coding.factors.get(part.variable):
            return (
                factor.contrasts.mean(axis=1) if value is None else factor.contrasts[:, factor.levels.index(str(value))]
            )
        return transformed(part, np.array([value], float)) - self.coding.centers.get(part, 0)

    def by_degree(self, setting: Setting, part: Part | None) -> np.ndarray:
        """The row as a polynomial in one (centred) part: entry d multiplies the part to the power d."""
        values = self._typical | {own: self._value(own, setting) for own in self._typical if own.variable in setting}
        values |= {part: np.ones(1)} if part else {}
        degrees = [powers[part] if part else 0 for powers in self._powers]
        rows, start = np.zeros((max(degrees) + 1, len(self.coding.columns))), int(self.model.formula.intercept)
        rows[0, :start] = 1
        for powers, degree in zip(self._powers, degrees, strict=True):
            block = cross(values[own] ** power for own, power in powers.items())
            rows[degree, start : start + len(block)] = block
            start += len(block)
        return rows

    def row(self, setting: Setting) -> np.ndarray:
        return self.by_degree(setting, None)[0]

    def slope(self, part: Part, setting: Setting) -> np.ndarray:
        """Where the part also has a power, this is the slope at its mean."""
        rows, at = self.by_degree(setting, part), self._typical[part][0]
        return sum((degree * at ** (degree - 1) * rows[degree] for degree in range(2, len(rows))), rows[1])

    def estimate(self, setting: Setting) -> Estimate:
        return self.inference.estimate(self.row(setting))

    def span(self, variable: str) -> tuple[float, float]:
        values = self.sample.numbers(variable)
        return float(values.min()), float(values.max())

    def has_one_form(self, variable: str) -> bool:
        """False for a variable that enters both as x and as log(x), say, whose parts cannot move separately."""
        return sum(part.variable == variable for part in self._typical) == 1
