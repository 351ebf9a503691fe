"""A formula fitted to a sample. Every later statistic starts here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.errors import refusal
from regpipe.inference import few_clusters
from regpipe.models.coding import Coding, cross, learn_coding, transformed
from regpipe.models.linear.least_squares import LeastSquares, Solution, null_columns, square_triangle
from regpipe.names import listing, quote
from regpipe.numerics import moments
from regpipe.study.schema import StandardErrors
from regpipe.study.terms import Formula, Part, Term


@dataclass(frozen=True)
class Model:
    coding: Coding
    system: LeastSquares
    alpha: float
    beta_scales: np.ndarray  # what turns each b into a beta

    @property
    def formula(self) -> Formula:
        return self.coding.formula

    @property
    def corrects_few_clusters(self) -> bool:
        return self.system.tolerated_size != few_clusters.UNCORRECTED

    def solve(self, terms: Iterable[Term]) -> Solution:
        return self.system.solve(self.coding.positions(terms, with_intercept=True))

    @property
    def total_ss(self) -> float:
        """About the mean, or about zero without an intercept."""
        return self.solve([]).sse

    def centered_triangle(self) -> np.ndarray:
        """The triangle with the intercept partialled out. The columns keep their positions."""
        return self.system.r[int(self.formula.intercept) :]


def build_model(
    formula: Formula,
    sample: Sample,
    alpha: float,
    errors: StandardErrors,
    centers: dict[Part, float] | None = None,
    *,
    corrects_few_clusters: bool = True,
) -> Model:
    coding = learn_coding(formula, sample, centers)
    if sample.design.clusters is not None and sample.design.cluster_count < 2:
        raise refusal("All analysed cases are in one cluster, and clustering needs several. Remove cluster.")
    data = coding.matrix(sample.variables, spare_columns=1)
    data[:, -1] = transformed(formula.outcome, sample.numbers(formula.outcome.variable))
    sizes = np.maximum(data.max(axis=0), -data.min(axis=0))
    if len(extreme := np.flatnonzero(~(sizes < 1e60) | ((sizes < 1e-60) & (sizes > 0)))):
        name = [*coding.names, formula.outcome.name][extreme[0]]
        raise refusal(f"{quote(name)} has values beyond 1e60, or none above 1e-60. Express it in other units.")
    beta_scales = _beta_scales(coding, sample, data[:, -1])
    tolerated = few_clusters.UNCORRECTED
    if errors == "cluster" and sample.design.clusters is not None and corrects_few_clusters:
        slopes = data[:, int(formula.intercept) : -1].T
        tolerated = few_clusters.tolerated_size(sample.design.clusters, [*slopes, *_reference_levels(coding, sample)])
    weights = sample.design.weights
    if weights is not None:
        weights = weights / weights.mean() if sample.design.weight_kind == "sampling" else weights
        data *= np.sqrt(weights)[:, None]
    r = square_triangle(data)
    _refuse_redundancy(coding, sample, r)
    system = LeastSquares(data, r, errors, sample.design.weight_kind, weights, sample.design.clusters, tolerated)
    model = Model(coding, system, alpha, beta_scales)
    if not model.total_ss:
        raise refusal(f"{quote(formula.outcome.name)} varies only by rounding error. Check the column.")
    model.system.full  # noqa: B018  (solved now, so that a refinement is stored with the model)
    return model


def _reference_levels(coding: Coding, sample: Sample) -> Iterator[np.ndarray]:
    """Who is in each reference level, which has no column of its own."""
    for name, factor in coding.factors.items():
        if variable := sample.categorical(name):
            yield (variable.codes == factor.levels.index(factor.reference)).astype(np.int8)


def _beta_scales(coding: Coding, sample: Sample, outcome: np.ndarray) -> np.ndarray:
    spreads = {
        part: np.array([moments.spread(row, sample.design.weights) for row in coding.part_values(part, variable)])
        for part in coding.formula.parts
        for variable in [sample.variables[part.variable]]
    }
    return beta_scales_from(coding, spreads, moments.spread(outcome, sample.design.weights))


def beta_scales_from(coding: Coding, spreads: dict[Part, np.ndarray], outcome_spread: Any) -> np.ndarray:
    """The product of the SDs of a term's parts over the outcome's. Spreads may have a further axis of resamples."""
    scales = [cross(spreads[part] ** power for part, power in term.powers.items()) for term in coding.formula.terms]
    return np.concatenate([scales[0][:1] * np.nan] * coding.formula.intercept + scales) / outcome_spread


def _empty_combination(term: Term, sample: Sample) -> str | None:
    factors = {part.variable: own for part in term.parts if (own := sample.categorical(part.variable))}
    seen = set(zip(*(own.codes.tolist() for own in factors.values()), strict=True))
    for codes in product(*(range(len(own.levels)) for own in factors.values())) if factors else ():
        if codes not in seen:
            pairs = zip(factors.items(), codes, strict=True)
            return listing([f"{name} is {quote(own.levels[code])}" for (name, own), code in pairs])
    return None


def _refuse_redundancy(coding: Coding, sample: Sample, r: np.ndarray) -> None:
    involved = [coding.columns[i] for i in null_columns(r[:, :-1]) if coding.columns[i].term]
    if not involved:
        return
    terms = list(dict.fromkeys(column.term for column in involved if column.term))
    for term in terms:
        if empty := _empty_combination(term, sample):
            raise refusal(
                f"{quote(term.name)} needs cases in every combination of its categories, but there are none where "
                f"{empty}. Merge categories with recode, or remove that term."
            )
    if len(involved) == 1:
        name = quote(involved[0].name)
        raise refusal(f"{name} does not vary in the analysed cases. Remove that term, or merge categories.")
    names = [term.name for term in terms] if len(terms) > 1 else [column.name for column in involved]
    raise refusal(
        f"{listing(list(map(quote, names)), 12)} are exactly redundant: one can be worked out from the others, "
        "so they have no separate slopes. Remove one of them."
    )
