"""Rows of the design at chosen values, with other covariates at their means and other factors weighted equally."""

from collections.abc import Mapping

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.inference.records import Estimate
from regpipe.models.coding import cross, transformed
from regpipe.models.model import Model
from regpipe.numerics import moments
from regpipe.study.terms import Part

Setting = Mapping[str, float | str]  # raw values or levels, by variable


class Contrasts:
    def __init__(self, model: Model, sample: Sample) -> None:
        self.model = model
        self.sample = sample
        self.coding = model.coding
        self.estimates = model.estimates()
        numeric = [name for name in model.formula.predictors if name not in self.coding.factors]
        self.means = {name: moments.mean(sample.numbers(name), sample.design.weights) for name in numeric}
        self._powers = [term.powers for term in model.formula.terms]
        self._typical = {part: self._value(part, {}) for part in model.formula.parts}

    def _value(self, part: Part, setting: Setting) -> np.ndarray:
        value = setting.get(part.variable, self.means.get(part.variable))
        factor = self.coding.factors.get(part.variable)
        if factor is None:
            return transformed(part, np.array([value], float)) - self.coding.centers.get(part, 0)
        if value is None:
            return factor.contrasts.mean(axis=1)
        return factor.contrasts[:, factor.levels.index(str(value))]

    def by_degree(self, setting: Setting, varied: Part | None) -> np.ndarray:
        """The row as a polynomial in one (centred) part: entry d multiplies the part to the power d."""
        chosen = {part: self._value(part, setting) for part in self._typical if part.variable in setting}
        values = self._typical | chosen
        if varied:
            values[varied] = np.ones(1)
        degrees = [powers[varied] if varied else 0 for powers in self._powers]
        rows = np.zeros((max(degrees) + 1, len(self.coding.columns)))
        start = int(self.model.formula.intercept)
        rows[0, :start] = 1
        for powers, degree in zip(self._powers, degrees, strict=True):
            block = cross(values[part] ** power for part, power in powers.items())
            rows[degree, start : start + len(block)] = block
            start += len(block)
        return rows

    def row(self, setting: Setting) -> np.ndarray:
        return self.by_degree(setting, None)[0]

    def slope(self, part: Part, setting: Setting) -> np.ndarray:
        """Where the part also has a power, this is the slope at its mean."""
        rows = self.by_degree(setting, part)
        at = self._typical[part][0]
        slope = rows[1]
        for degree in range(2, len(rows)):
            slope = slope + degree * at ** (degree - 1) * rows[degree]
        return slope

    def estimate(self, contrast: np.ndarray) -> Estimate:
        return self.estimates.estimate(contrast, self.model.alpha)

    def fitted(self, setting: Setting) -> float:
        return float(self.row(setting) @ self.estimates.b)

    def span(self, variable: str) -> tuple[float, float]:
        values = self.sample.numbers(variable)
        return float(values.min()), float(values.max())

    def has_one_form(self, variable: str) -> bool:
        """False for a variable that enters both as x and as log(x), say, whose parts cannot move separately."""
        return sum(part.variable == variable for part in self._typical) == 1
