"""A formula fitted to a sample by some estimator. Every later statistic starts here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.design import Design
from regpipe.errors import refusal
from regpipe.inference import few_clusters
from regpipe.inference.estimates import Estimates
from regpipe.models.coding import Coding, learn_coding, transformed
from regpipe.models.estimator import DesignMatrix, Errors, Estimator, Fitted
from regpipe.models.estimators import estimator_for
from regpipe.models.standardising import beta_scales_in
from regpipe.names import quote
from regpipe.numerics import moments
from regpipe.study.features import StandardErrors, Support
from regpipe.study.terms import Formula, Part, Term


@dataclass(frozen=True)
class Model:
    coding: Coding
    estimator: Estimator
    fitted: Fitted
    errors: Errors
    alpha: float
    rows: int
    beta_scales: np.ndarray  # what turns each b into a beta

    @property
    def formula(self) -> Formula:
        return self.coding.formula

    @property
    def design(self) -> Design:
        return self.fitted.design

    @property
    def cases(self) -> int:
        """A row may count several."""
        return moments.cases(self.rows, self.design.counts)

    @property
    def support(self) -> Support:
        """What goes with this estimator, these errors and this design."""
        return Support.of(self.estimator.features, self.errors.kind, has_clusters=self.design.clusters is not None)

    def estimates(self, terms: Iterable[Term] | None = None) -> Estimates:
        """With all its terms, or with these alone."""
        terms = self.formula.terms if terms is None else terms
        return self.fitted.estimates(self.coding.positions(terms, with_intercept=True))


def build_model(
    formula: Formula,
    sample: Sample,
    alpha: float,
    errors: StandardErrors,
    centers: dict[Part, float] | None = None,
    *,
    corrects_few_clusters: bool = True,
    estimator: Estimator | None = None,
) -> Model:
    """Unless one is given, the estimator is the one that the sample's weights call for."""
    estimator = estimator or estimator_for(sample.design.weight_kind)
    coding = learn_coding(formula, sample, centers)
    clusters = sample.design.clusters
    if clusters is not None and sample.design.cluster_count < 2:
        raise refusal("All analysed cases are in one cluster, and clustering needs several. Remove cluster.")
    matrix = _design_matrix(coding, sample)
    beta_scales = beta_scales_in(coding, sample, matrix.data[:, -1])
    tests_use = Errors(errors)
    if errors == "cluster" and clusters is not None and corrects_few_clusters:
        slopes = matrix.data[:, int(formula.intercept) : -1].T
        tests_use = Errors(errors, few_clusters.tolerated_size(clusters, [*slopes, *_reference_levels(coding, sample)]))
    return Model(
        coding=coding,
        estimator=estimator,
        fitted=estimator.fit(matrix, sample, tests_use),
        errors=tests_use,
        alpha=alpha,
        rows=len(sample),
        beta_scales=beta_scales,
    )


def _design_matrix(coding: Coding, sample: Sample) -> DesignMatrix:
    outcome = coding.formula.outcome
    data = coding.matrix(sample.variables, spare_columns=1)
    data[:, -1] = transformed(outcome, sample.numbers(outcome.variable))
    sizes = np.maximum(data.max(axis=0), -data.min(axis=0))
    is_huge = ~(sizes < 1e60)  # NaN too, which is what overflow can leave
    is_tiny = (sizes < 1e-60) & (sizes > 0)
    extreme = np.flatnonzero(is_huge | is_tiny)
    if len(extreme):
        name = [*coding.names, outcome.name][extreme[0]]
        raise refusal(f"{quote(name)} has values beyond 1e60, or none above 1e-60. Express it in other units.")
    return DesignMatrix(coding, data)


def _reference_levels(coding: Coding, sample: Sample) -> Iterator[np.ndarray]:
    """Who is in each reference level, which has no column of its own."""
    for name, factor in coding.factors.items():
        if variable := sample.categorical(name):
            yield (variable.codes == factor.levels.index(factor.reference)).astype(np.int8)
