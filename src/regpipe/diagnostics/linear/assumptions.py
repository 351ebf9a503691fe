"""Testing the assumptions of least squares."""

from math import nan

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.diagnostics.assumptions import Assumptions
from regpipe.diagnostics.independence import clustering
from regpipe.diagnostics.levene import levene
from regpipe.diagnostics.linear.collinearity import collinearity
from regpipe.diagnostics.linear.durbin_watson import durbin_watson
from regpipe.diagnostics.linear.residuals import Residuals
from regpipe.diagnostics.normality import shapiro_wilk
from regpipe.inference.records import Reason, Test
from regpipe.models.coding import transformed
from regpipe.models.linear.standard_errors import estimates_of
from regpipe.numerics import moments
from regpipe.study.features import Feature
from regpipe.study.terms import Term


def assumptions(residuals: Residuals, sample: Sample) -> Assumptions:
    if not residuals.system.full.sse:
        return _of_a_perfect_fit(residuals, sample)
    errors = residuals.model.errors
    reset, robust_reset = residuals.added_powers(residuals.fitted, 3)
    breusch_pagan, by_factor = _equal_variance_tests(residuals, sample)
    skewness, kurtosis = moments.shape(residuals.comparable, residuals.comparable_weights)
    within_clusters = None
    if sample.design.clusters is not None:
        within_clusters = clustering(residuals.comparable, sample.design.clusters, residuals.comparable_weights)
    return Assumptions(
        reset=reset,
        robust_reset=robust_reset,
        curvature=_curvature(residuals, sample),
        breusch_pagan=breusch_pagan,
        levene=by_factor,
        hc3_shift=_hc3_shift(residuals),
        shapiro_wilk=_normality_test(residuals),
        skewness=skewness,
        kurtosis=kurtosis,
        durbin_watson=_serial_test(residuals, sample),
        ordered=sample.design.order is not None,
        clustering=within_clusters,
        collinearity=collinearity(residuals.equation),
        repeated_people=sample.people is not None,
        plain_clusters=errors.kind == "cluster" and not errors.corrects_few_clusters,
    )


def _of_a_perfect_fit(residuals: Residuals, sample: Sample) -> Assumptions:
    untested = Test(reason=Reason.PERFECT_FIT)
    return Assumptions(
        reset=untested,
        robust_reset=untested,
        curvature={},
        breusch_pagan=untested,
        levene={},
        hc3_shift=nan,
        shapiro_wilk=untested,
        skewness=nan,
        kurtosis=nan,
        durbin_watson=untested,
        ordered=sample.design.order is not None,
        clustering=None,
        collinearity=collinearity(residuals.equation),
        repeated_people=False,
        plain_clusters=False,
    )


def _curvature(residuals: Residuals, sample: Sample) -> dict[str, Test]:
    formula = residuals.model.formula
    terms = set(formula.terms)
    tests = {}
    for part in formula.parts:
        is_straight = Term((part,)) in terms and Term((part, part)) not in terms
        if is_straight and not sample.categorical(part.variable):
            _, test = residuals.added_powers(transformed(part, sample.numbers(part.variable)), 2)
            if not test.reason:
                tests[part.name] = test
    return tests


def _equal_variance_tests(residuals: Residuals, sample: Sample) -> tuple[Test, dict[str, Test]]:
    """Breusch and Pagan's, and Levene's for each categorical predictor."""
    model = residuals.model
    if reason := model.support.obstacle(Feature.EQUAL_VARIANCE_TESTS):
        untested = Test(reason=reason)
        return untested, dict.fromkeys(model.coding.factors, untested)
    by_factor = {}
    for name in model.coding.factors:
        if factor := sample.categorical(name):
            by_factor[name] = levene(residuals.by_group(factor.codes))
    return residuals.breusch_pagan(), by_factor


def _hc3_shift(residuals: Residuals) -> float:
    system = residuals.system
    alpha = residuals.model.alpha
    classical = estimates_of(system, system.full, "classical")
    robust = estimates_of(system, system.full, "hc3", residuals.basis)
    slopes = range(int(residuals.model.formula.intercept), system.size)
    ratios = np.array([robust.coefficient(i, alpha).se / classical.coefficient(i, alpha).se for i in slopes])
    return float(np.fmax.reduce(np.abs(ratios - 1)))


def _normality_test(residuals: Residuals) -> Test:
    if reason := residuals.model.support.obstacle(Feature.SHAPIRO_WILK):
        return Test(reason=reason)
    return shapiro_wilk(residuals.comparable, residuals.system.design.counts)


def _serial_test(residuals: Residuals, sample: Sample) -> Test:
    if reason := residuals.model.support.obstacle(Feature.DURBIN_WATSON):
        return Test(reason=reason)
    if sample.design.order is None:
        return durbin_watson(residuals.weighted, residuals.basis)
    if np.isnan(sample.design.order).any():
        return Test(reason=Reason.ORDER_HAS_GAPS)
    order = np.argsort(sample.design.order, kind="stable")
    return durbin_watson(residuals.weighted[order], residuals.basis[order])
