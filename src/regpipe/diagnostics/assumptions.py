"""The tests of a model's assumptions."""

from dataclasses import dataclass

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.diagnostics.collinearity import Collinearity, collinearity
from regpipe.diagnostics.independence import Clustering, clustering, durbin_watson
from regpipe.diagnostics.normality import shapiro_wilk
from regpipe.diagnostics.residuals import Residuals, levene
from regpipe.inference.estimates import infer
from regpipe.inference.records import Reason, Test, hidden, inline
from regpipe.models.coding import transformed
from regpipe.numerics import moments
from regpipe.study.terms import Term


@dataclass(frozen=True)
class Assumptions:
    reset: Test
    robust_reset: Test  # by the model's own kind of standard errors
    curvature: dict[str, Test]  # of adding each numeric predictor's square
    breusch_pagan: Test
    levene: dict[str, Test]
    hc3_shift: float  # the largest relative change of a slope's standard error under HC3
    shapiro_wilk: Test
    skewness: float
    kurtosis: float
    durbin_watson: Test
    ordered: bool
    clustering: Clustering | None
    collinearity: Collinearity = inline()
    repeated_people: bool = hidden()
    plain_clusters: bool = hidden()  # clustered errors that are never corrected for few clusters


def assumptions(residuals: Residuals, sample: Sample) -> Assumptions:
    model, system, has_order = residuals.model, residuals.system, sample.design.order is not None
    if not system.full.sse:
        none = Test(reason=Reason.PERFECT_FIT)
        untested = (none, none, dict[str, Test](), none, dict[str, Test](), np.nan, none, np.nan, np.nan, none)
        return Assumptions(*untested, has_order, None, collinearity(model), False, False)
    unweighted_only = Test(reason=Reason.SAMPLING_WEIGHTS) if residuals.is_sampled else None
    reset, robust_reset = residuals.added_powers(residuals.fitted, 3)
    skewness, kurtosis = moments.shape(residuals.comparable, residuals.comparable_weights)
    factors = {name: variable for name in model.coding.factors if (variable := sample.categorical(name))}
    grouped = None
    if sample.design.clusters is not None:
        grouped = clustering(residuals.comparable, sample.design.clusters, residuals.comparable_weights)
    return Assumptions(
        reset=reset,
        robust_reset=robust_reset,
        curvature=_curvature(residuals, sample),
        breusch_pagan=unweighted_only or residuals.breusch_pagan(),
        levene={name: unweighted_only or levene(residuals.by_group(factor.codes)) for name, factor in factors.items()},
        hc3_shift=_hc3_shift(residuals),
        shapiro_wilk=unweighted_only or shapiro_wilk(residuals.comparable, system.counts),
        skewness=skewness,
        kurtosis=kurtosis,
        durbin_watson=unweighted_only or _serial_test(residuals, sample),
        ordered=has_order,
        clustering=grouped,
        collinearity=collinearity(model),
        repeated_people=sample.people is not None,
        plain_clusters=system.errors == "cluster" and not model.corrects_few_clusters,
    )


def _curvature(residuals: Residuals, sample: Sample) -> dict[str, Test]:
    formula, tests = residuals.model.formula, dict[str, Test]()
    terms = set(formula.terms)
    for part in formula.parts:
        if not sample.categorical(part.variable) and Term((part,)) in terms and Term((part, part)) not in terms:
            test = residuals.added_powers(transformed(part, sample.numbers(part.variable)), 2)[1]
            tests |= {} if test.reason else {part.name: test}
    return tests


def _hc3_shift(residuals: Residuals) -> float:
    model, system = residuals.model, residuals.system
    classical, robust = (
        infer(system, system.full, model.alpha, kind, residuals.basis) for kind in ("classical", "hc3")
    )
    slopes = range(int(model.formula.intercept), system.size)
    shifts = np.array([abs(robust.coefficient(i).se / classical.coefficient(i).se - 1) for i in slopes])
    return float(np.fmax.reduce(shifts))


def _serial_test(residuals: Residuals, sample: Sample) -> Test:
    if sample.design.weight_kind == "frequency":
        return Test(reason=Reason.FREQUENCY_WEIGHTS)
    if sample.design.order is None:
        return durbin_watson(residuals.weighted, residuals.basis)
    if np.isnan(sample.design.order).any():
        return Test(reason=Reason.ORDER_HAS_GAPS)
    order = np.argsort(sample.design.order, kind="stable")
    return durbin_watson(residuals.weighted[order], residuals.basis[order])
