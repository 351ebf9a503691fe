"""The expected values are R's; reference/generate.R makes them."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from regpipe import regress
from support import ROOT

DATA = pd.read_csv(ROOT / "tests/reference/survey.csv")
R = json.loads((ROOT / "tests/reference/expected.json").read_text())
PRECISION = {"weights": {"column": "w", "kind": "precision"}}
SAMPLING = {"weights": {"column": "w", "kind": "sampling"}}
CR1 = {"cluster": "school", "standard_errors": "cr1"}


def fitted(predictors=("x", "z", "site"), data=DATA, **keys):
    return regress(data, "y", predictors, **keys)


def close(expected, rel=1e-9):
    return approx(expected, rel=rel)


@pytest.mark.parametrize(
    ("kind", "keys"),
    {
        "classical": {},
        "hc1": {"standard_errors": "hc1"},
        "hc3": {"standard_errors": "hc3"},
        "cluster": CR1,
        "precision": PRECISION,
        "sampling": SAMPLING,
        "sampling_cluster": SAMPLING | CR1,
    }.items(),
)
def test_standard_errors(kind, keys):
    regression = fitted(**keys)
    expected = R["errors"][kind]
    table = regression.coefficient_table()
    for column in ("b", "se", "p", "ci_low"):
        assert table[column].tolist() == close(expected[column], 1e-8)
    assert regression.enter.terms["site"].f == close(expected["site_f"])


def test_clusters():
    regression = fitted(cluster="school")
    assert [estimate.se for estimate in regression.influence.hc3.values()] == close(R["cluster_jackknife_se"])
    clustering = regression.diagnosis.tests.clustering
    assert (clustering.icc, clustering.design_effect) == close((R["icc"], 1 + 5 * R["icc"]))


def test_few_clusters():
    regression = fitted(data=DATA.eval("few = school % 6"), cluster="few")
    expected = R["cr2"]
    table = regression.coefficient_table()
    site = regression.enter.terms["site"]
    for column in ("se", "df", "p"):
        assert table[column].tolist() == close(expected[column], 1e-8)
    assert [site.f, site.df2, site.p] == close(expected["joint"], 1e-8)


def test_fit_and_terms():
    regression = fitted((), blocks={"One": ["x"], "Two": ["z", "site"]})
    expected = R["fit"]
    fit = regression.enter
    terms = regression.term_table()
    for name in ("r2", "adj_r2", "aic", "bic", "step_aic"):
        assert getattr(fit, name) == close(expected[name])
    assert terms.vif.tolist() == close(expected["vif"])
    assert terms.ss_sequential.tolist() == close(expected["ss"])
    assert terms.f_sequential.tolist() == close(expected["f_sequential"])
    assert fit.coefficients["x"].partial == close(expected["partial_x"])
    assert fit.coefficients["x"].part == close(expected["part_x"])
    assert regression.hierarchical[1].change.f_change == close(expected["f_change"])
    assert regression.compare(["x"]).f_change == close(expected["f_change"])
    assert fitted(**PRECISION).enter.aic == close(expected["weighted_aic"])


def test_assumptions():
    tests = fitted(order="wave").diagnosis.tests
    twice = pd.concat([DATA, DATA.assign(y=DATA.y.to_numpy()[::-1])])
    found = {name: getattr(tests, name) for name in ("reset", "breusch_pagan", "shapiro_wilk", "durbin_watson")}
    found |= {"levene": tests.levene["site"], "curvature_z": tests.curvature["z"]}
    found["durbin_watson_large"] = fitted(data=twice).diagnosis.tests.durbin_watson
    for name, test in found.items():
        assert [test.statistic, test.p] == close(R["tests"][name], 1e-5), name
    robust = fitted(standard_errors="hc3").diagnosis.tests.robust_reset
    assert robust.statistic == close(R["tests"]["robust_reset_f"], 1e-6)


def test_case_diagnostics():
    table = fitted().case_table().assign(weighted_cooks_d=fitted(**PRECISION).case_table().cooks_d)
    for name, expected in R["cases"].items():
        assert table[name].tolist() == close(expected, 1e-8), name


@pytest.mark.parametrize("coding", ["indicator", "effects"])
def test_adjusted_means(coding):
    probes = fitted(variables={"site": {"coding": coding}}).probes
    assert [adjusted.mean for adjusted in probes.marginal_means["site"].values()] == close(R["means"]["mean"])
    assert [adjusted.se for adjusted in probes.marginal_means["site"].values()] == close(R["means"]["se"])
    assert [pair.p_holm for pair in probes.pairwise["site"]] == close(R["means"]["p_holm"])


@pytest.mark.parametrize(
    ("case", "predictors", "term"), [("two_way", ["x*z", "site"], "x:z"), ("three_way", ["x*z*sex"], "x:z:sex")]
)
@pytest.mark.parametrize("center", [None, []])
def test_simple_slopes(case, predictors, term, center):
    slopes = fitted(predictors, center=center).probes.simple_slopes[term]
    assert [slope.estimate.b for slope in slopes] == close(R["slopes"][case]["b"], 1e-7)
    assert [slope.estimate.se for slope in slopes] == close(R["slopes"][case]["se"], 1e-7)


def test_prediction():
    (case,) = fitted(predict=[{"x": 55, "z": 2, "site": "West"}]).predictions.first
    assert [case.fit, case.ci_low, case.ci_high, case.pi_low, case.pi_high] == close(R["prediction"])


def test_equal_slopes():
    (comparison,) = fitted(compare=[["x", "z"]]).probes.comparisons
    assert comparison.final.raw.t**2 == close(R["equal_slopes_f"])
    assert comparison.final.standardized.t**2 == close(R["equal_betas_f"])


def test_groups():
    groups = fitted(["x", "z"], by="sex").groups
    assert groups.differences.overall.statistic == close(R["groups"]["overall"])
    assert groups.differences.terms["x"].statistic == close(R["groups"]["x"])
    assert [estimate.b for estimate in groups.results["f"].enter.coefficients.values()] == close(
        R["groups"]["female_b"]
    )


@pytest.mark.parametrize(("method", "criterion"), [("backward", "aic"), ("forward", "bic")])
def test_search_paths(method, criterion):
    regression = fitted(["x", "z", "noise", "site", "sex", "w"], selection={"methods": method, "criterion": criterion})
    assert regression.selection[method].path == np.atleast_1d(R["selection"][method]).tolist()


def test_subsets():
    best = fitted(["x", "z", "noise", "w", "wave"], selection={"methods": "subsets"}).selection["subsets"].best
    firsts = [next(subset for subset in best if len(subset.terms) == size) for size in range(1, 6)]
    assert [subset.cp for subset in firsts] == close(R["subsets"]["cp"])
    assert [subset.adj_r2 for subset in firsts] == close(R["subsets"]["adj_r2"])


def test_importance_and_power():
    probes = fitted(power={"f2": 0.15}).probes
    assert [share.lmg for share in probes.importance.values()] == close(R["lmg"])
    assert probes.power.smallest_r2 == close(R["power"]["f2"] / (1 + R["power"]["f2"]), 1e-6)
    assert probes.power.n_needed == R["power"]["n"]


def test_reliability():
    scale = {"calm": {"items": "q1 to q4", "range": [1, 5], "reverse": "q2"}}
    found = fitted(["calm"], scales=scale).description.scales["calm"]
    expected = R["alpha"]
    assert [found.alpha, found.ci_low, found.ci_high] == close([expected["alpha"], *expected["ci"]])
    assert [item.item_rest for item in found.items.values()] == close(expected["item_rest"])
    assert [item.alpha_if_dropped for item in found.items.values()] == close(expected["dropped"])


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("plain", {}),
        ("weighted", PRECISION),
        ("weighted", SAMPLING),
        ("counted", {"weights": {"column": "school", "kind": "frequency"}}),
    ],
)
def test_omega(kind, keys):
    scale = {"calm": {"items": "q1 to q4", "range": [1, 5], "reverse": "q2"}}
    assert fitted(["calm"], scales=scale, **keys).description.scales["calm"].omega == close(R["omega"][kind], 1e-7)


def test_spearman_brown():
    scale = {"calm": {"items": "q1 to q2", "range": [1, 5], "reverse": "q2"}}
    assert fitted(["calm"], scales=scale).description.scales["calm"].spearman_brown == close(R["spearman_brown"])


def test_mardia():
    mardia = fitted().description.mardia
    assert [mardia.skewness, mardia.kurtosis] == close(R["mardia"])


def test_missing_data():
    missing = fitted(["gappy", "patchy"]).description.missing
    assert missing.little.statistic == close(R["little"], 1e-5)
    assert missing.differences["y"].test.p == close(R["welch_p"])


def test_bca_intervals_agree_within_resampling_error():
    drawn = fitted(["x", "z"], bootstrap=20_000).bootstrap
    for interval, expected in zip([drawn.b["z"], drawn.r2], R["bca"], strict=True):
        assert [interval.ci_low, interval.ci_high] == approx(expected, abs=0.12 * interval.se)
