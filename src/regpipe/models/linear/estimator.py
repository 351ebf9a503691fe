"""Least squares as an estimator. Its fit has every capability, each from the one factorisation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.design import Design
from regpipe.errors import refusal
from regpipe.inference.estimates import Estimates
from regpipe.models.capabilities import (
    FitsGroups,
    Folds,
    GroupedEstimates,
    HeldOut,
    PredictsCases,
    Reporting,
    Resampler,
    Resamples,
    Summarises,
)
from regpipe.models.estimator import DesignMatrix, Errors, Fitted
from regpipe.models.fit import Change, Fit
from regpipe.models.linear import groups as grouping
from regpipe.models.linear import resampled, summary
from regpipe.models.linear.equation import Equation, equation_of
from regpipe.models.linear.least_squares import LeastSquares
from regpipe.models.linear.standard_errors import estimates_of
from regpipe.models.redundancy import refuse_redundancy
from regpipe.names import quote
from regpipe.numerics.matrices import square_triangle, squared_lengths
from regpipe.study.features import Row
from regpipe.study.terms import Term


@dataclass(frozen=True)
class LinearFit(Equation, Summarises, PredictsCases, FitsGroups, Resamples):
    @property
    def design(self) -> Design:
        return self.system.design

    def estimates(self, columns: np.ndarray) -> Estimates:
        return estimates_of(self.system, self.system.solve(columns))

    def b(self) -> np.ndarray:
        return self.system.full.b

    def unit_root(self) -> np.ndarray:
        return self.system.full.root

    def residuals(self) -> np.ndarray:
        return self.system.unweighted(self.system.residuals(self.system.full))

    def summary(self, terms: Sequence[Term], reporting: Reporting) -> Fit:
        return summary.summarise(self, terms, reporting)

    def full_summary(self, reporting: Reporting) -> Fit:
        fit = self.summary(self.formula.terms, reporting)
        return summary.with_r2_interval(fit, reporting, intercept=self.formula.intercept)

    def change(self, smaller: Sequence[Term], larger: Sequence[Term]) -> Change:
        return summary.change(self, smaller, larger)

    def error_variance(self) -> float:
        system = self.system
        return system.full.sse / (system.n - system.size) / system.typical_weight

    def largest_leverage(self) -> float:
        leverages = squared_lengths(self.system.basis(self.system.full))
        if self.design.weights is not None:
            leverages /= self.design.weights
        return float(leverages.max())

    def by_group(self, groups: Sequence[tuple[Fitted, np.ndarray]], removed: list[int]) -> GroupedEstimates:
        systems = [(equation_of(fitted).system, rows) for fitted, rows in groups]
        return grouping.by_group(self.system, systems, removed)

    def resampler(self, sample: Sample) -> Resampler:
        return resampled.LinearResampler(self, sample)

    def held_out(self, folds: Folds) -> HeldOut:
        return resampled.held_out(self.system, folds)


@dataclass(frozen=True)
class LinearEstimator:
    """Ordinary least squares, or its weighted form where the sample has weights."""

    features: Row

    def fit(self, matrix: DesignMatrix, sample: Sample, errors: Errors) -> LinearFit:
        coding = matrix.coding
        design = _with_scaled_weights(sample.design)
        data = matrix.data
        if design.weights is not None:
            data *= np.sqrt(design.weights)[:, None]
        r = square_triangle(data)
        refuse_redundancy(coding, sample, r[:, :-1])
        system = LeastSquares(names=tuple(coding.names), data=data, r=r, design=design, errors=errors)
        fitted = LinearFit(coding, system)
        if not fitted.total_ss:
            raise refusal(f"{quote(coding.formula.outcome.name)} varies only by rounding error. Check the column.")
        fitted.solve(coding.formula.terms)  # now, so that a refinement is stored with the model
        return fitted


def _with_scaled_weights(design: Design) -> Design:
    """Only the proportions of sampling weights mean anything."""
    if design.weight_kind != "sampling" or design.weights is None:
        return design
    return replace(design, weights=design.weights / design.weights.mean())
