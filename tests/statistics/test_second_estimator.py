"""Logistic regression, defined here alone, goes through the shared code and must agree with statsmodels' own tests."""

from dataclasses import dataclass
from math import inf, nan

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

from regpipe import regress
from regpipe.data.sample.design import Design
from regpipe.inference.covariance import Covariance
from regpipe.inference.estimates import Estimates
from regpipe.inference.records import Reason
from regpipe.inference.reference import Reference
from regpipe.models.model import build_model
from regpipe.models.prediction import predict
from regpipe.models.wald import joint_tests
from regpipe.probes import means, moderation
from regpipe.probes.comparisons import compare_slopes
from regpipe.probes.contrasts import Contrasts
from regpipe.probes.curves import curves
from regpipe.probes.linear.importance import importance
from regpipe.probes.linear.power import power_analysis
from regpipe.study.features import Feature, Row
from support import survey

ALPHA = 0.1
SITES = ["east", "north", "west"]
FEATURES = Row("Logistic", omitted={Feature.POWER: Reason.UNDEFINED})


@dataclass(frozen=True)
class LogisticFit:
    names: list[str]
    data: np.ndarray
    design: Design

    def _glm(self, columns=slice(-1)):
        return sm.GLM(self.data[:, -1], self.data[:, columns], family=sm.families.Binomial()).fit(tol=1e-13)

    def estimates(self, columns):
        glm = self._glm(columns)
        return Estimates(
            names=tuple(self.names[column] for column in columns),
            b=glm.params,
            covariance=Covariance(np.linalg.cholesky(glm.cov_params())),
            df=inf,
            reference=Reference.NORMAL,
        )

    def b(self):
        return self._glm().params

    def unit_root(self):
        return np.linalg.cholesky(self._glm().cov_params())

    def residuals(self):
        return self._glm().resid_working

    def error_variance(self):
        return nan  # a case is 0 or 1, and has no interval

    def largest_leverage(self):
        return np.square(self.data[:, :-1] @ self.unit_root()).sum(axis=1).max()


@dataclass(frozen=True)
class Logistic:
    features = FEATURES

    def fit(self, matrix, sample, errors):
        return LogisticFit(matrix.coding.names, matrix.data, sample.design)


def answers():
    data = survey(600)
    sleep = data.sleep - 7
    log_odds = 0.3 * sleep * (data.stress - 5) - 0.2 * sleep**2 + 0.8 * (data.site == "north")
    return data.assign(agrees=(np.random.default_rng(5).logistic(size=len(data)) < log_odds).astype(int))


DATA = answers()


def ours(predictors=(), **keys):
    regression = regress(DATA, "agrees", predictors, **keys)
    model = build_model(regression.model.formula, regression.sample, ALPHA, "classical", estimator=Logistic())
    return Contrasts(model, regression.sample)


def theirs(terms, data=DATA):
    return smf.logit(f"agrees ~ {terms}", data).fit(disp=False, tol=1e-12)


def close(expected):
    return approx(expected, rel=1e-6)


def numbers(estimate):
    return [estimate.b, estimate.se, estimate.t, estimate.p, estimate.ci_low, estimate.ci_high]


def z_test(logit, hypothesis):
    test = logit.t_test(hypothesis)
    expected = [test.effect, test.sd, test.tvalue, test.pvalue, test.conf_int(ALPHA)]
    return close(np.concatenate(expected, axis=None).tolist())


def chi_square_test(logit, hypotheses):
    test = logit.wald_test(hypotheses, scalar=True)
    return close([test.statistic, test.pvalue, test.df_denom])


def chi_square(test):
    assert test.df2 is None
    return [test.statistic, test.p, test.df1]


def test_coefficients():
    coefficients = ours(["sleep", "site"]).estimates.coefficients(ALPHA)
    logit = theirs("sleep + site")
    assert numbers(coefficients["sleep"]) == z_test(logit, "sleep = 0")
    assert numbers(coefficients["site[north]"]) == z_test(logit, "site[T.north] = 0")


def test_wald_tests_of_terms_and_of_the_model():
    model = ours(["sleep", "site"]).model
    tests = joint_tests(model.coding, model.estimates())
    logit = theirs("sleep + site")
    assert chi_square(tests.terms["site"]) == chi_square_test(logit, "site[T.north], site[T.west]")
    assert chi_square(tests.overall) == chi_square_test(logit, "sleep, site[T.north], site[T.west]")


def test_wald_tests_in_a_smaller_model():
    model = ours(["sleep", "site"]).model
    tests = joint_tests(model.coding, model.estimates(model.formula.terms[1:]))
    assert list(tests.terms) == ["site"]
    assert chi_square(tests.terms["site"]) == chi_square_test(theirs("site"), "site[T.north], site[T.west]")


def test_simple_slopes():
    contrasts = ours(["sleep*stress", "site"])
    (product,) = moderation.moderated_terms(contrasts)
    slopes = moderation.simple_slopes(contrasts, product)
    points = DATA.stress.mean() + DATA.stress.std() * np.array([-1, 0, 1])
    for slope, at in zip(slopes, points, strict=True):
        logit = theirs("sleep * shifted + site", DATA.assign(shifted=DATA.stress - at))
        assert numbers(slope.estimate) == z_test(logit, "sleep = 0")


def test_johnson_neyman_bounds():
    contrasts = ours(["sleep*stress"])
    (product,) = moderation.moderated_terms(contrasts)
    low, high = moderation.johnson_neyman(contrasts, product).bounds
    for bound in (low, high):
        assert theirs("sleep * shifted", DATA.assign(shifted=DATA.stress - bound)).pvalues["sleep"] == close(ALPHA)


def test_a_product_within_a_higher_one_is_tested_across_its_levels():
    contrasts = ours(["sleep*stress*sex"])
    product = next(term for term in moderation.moderated_terms(contrasts) if term.name == "sleep:stress")
    logit = theirs("sleep * stress * sign", DATA.assign(sign=np.where(DATA.sex == "m", 1, -1)))
    assert chi_square(moderation.differences_test(contrasts, product)) == chi_square_test(logit, "sleep:stress")


def test_adjusted_means_and_their_differences():
    contrasts = ours(["sleep", "site"])
    logit = theirs("sleep + site")
    typical = pd.DataFrame({"site": SITES, "sleep": DATA.sleep.mean()})
    expected = logit.get_prediction(typical, which="linear").summary_frame(alpha=ALPHA)
    found = [
        [mean.mean, mean.se, mean.ci_low, mean.ci_high] for mean in means.marginal_means(contrasts, "site").values()
    ]
    assert np.array(found) == close(expected.to_numpy())

    pairs = means.pairwise_differences(contrasts, "site")
    assert numbers(pairs[2].estimate) == z_test(logit, "site[T.west] - site[T.north] = 0")
    holm = logit.t_test_pairwise("site", method="holm").result_frame["pvalue-holm"]
    assert [pair.p_holm for pair in pairs] == close(holm.tolist())


def test_slopes_are_compared_in_each_step():
    model = ours(blocks={"First": ["sleep", "stress"], "Second": ["site"]}).model
    first, second = compare_slopes(model, ("sleep", "stress")).steps
    assert numbers(first.raw) == z_test(theirs("sleep + stress"), "sleep = stress")
    assert numbers(second.raw) == z_test(theirs("sleep + stress + site"), "sleep = stress")


def test_a_curve_and_its_band():
    curve = curves(ours(["sleep", "sleep^2"]))["sleep"]
    logit = theirs("sleep + I(sleep**2)")
    expected = logit.get_prediction(pd.DataFrame({"sleep": curve.x}), which="linear").summary_frame(alpha=ALPHA)
    assert close(expected[["predicted", "ci_lower", "ci_upper"]].to_numpy()) == curve.band.T
    _, linear, quadratic = logit.params
    assert [point.at for point in curve.turning_points] == close([-linear / quadratic / 2])


def test_the_intervals_of_predicted_means():
    contrasts = ours(["sleep", "site"])
    predicted = predict(contrasts.model, contrasts.sample, contrasts.sample.take(np.arange(5)))
    expected = theirs("sleep + site").get_prediction(DATA[:5], which="linear").summary_frame(alpha=ALPHA)
    found = np.column_stack([predicted.fit, predicted.ci_low, predicted.ci_high])
    assert found == close(expected[["predicted", "ci_lower", "ci_upper"]].to_numpy())


def test_its_row_of_the_table_decides_what_it_goes_without():
    assert power_analysis(ours(["sleep"]).model, None).reason == Reason.UNDEFINED


def test_it_is_never_taken_for_least_squares():
    with pytest.raises(TypeError, match="needs least squares"):
        importance(ours(["sleep"]).model)
