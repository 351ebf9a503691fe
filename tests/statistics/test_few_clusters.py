"""A test that rests on few clusters is corrected or withheld, and never calls chance significant too often."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from regpipe import regress
from regpipe.inference import cluster_leverage
from regpipe.inference.records import Reason

RUNS = 120


def null_study(seed, clusters, treated, size=10):
    """t has no effect. It is 1 in some clusters or, with `treated=None`, varies mostly between all of them."""
    rng = np.random.default_rng(seed)
    g = np.repeat(np.arange(clusters), size)
    t = (g < treated) * 1.0 if treated else rng.normal(size=clusters)[g] + rng.normal(0, 0.5, len(g))
    y = 0.6 * rng.normal(size=clusters)[g] + rng.normal(size=len(g))
    return pd.DataFrame({"g": g, "t": t, "x": rng.normal(size=len(g)), "y": y})


def fitted(data, predictors=("x", "t"), **keys):
    return regress(data, "y", predictors, cluster="g", **keys)


@pytest.mark.parametrize(("clusters", "treated"), [(40, 1), (40, 2), (40, 3), (40, 5), (4, 2), (6, None), (12, 3)])
def test_a_null_effect_is_significant_at_most_one_time_in_ten(clusters, treated):
    fits = [fitted(null_study(seed, clusters, treated)).enter for seed in range(RUNS)]
    assert np.mean([fit.coefficients["t"].p < 0.05 for fit in fits]) <= 0.1
    assert np.mean([fit.p < 0.05 for fit in fits]) <= 0.1


def test_without_the_correction_it_is_far_more_often():
    fits = [fitted(null_study(seed, 40, 1), standard_errors="cr1").enter for seed in range(40)]
    assert np.mean([fit.coefficients["t"].p < 0.05 for fit in fits]) > 0.5


def test_a_predictor_in_one_cluster_loses_its_own_tests_alone():
    data = null_study(0, 40, 1)
    regression = fitted(data, bootstrap=200, predict=[{"x": 0, "t": 0}, {"x": 0, "t": 1}])
    plain = smf.ols("y ~ x + t", data).fit(cov_type="cluster", cov_kwds={"groups": data.g}, use_t=True)
    assert regression.enter.coefficients["t"].reason == Reason.RESTS_ON_FEW_CLUSTERS
    assert regression.enter.coefficients["x"].p == approx(plain.pvalues["x"])
    assert np.isnan(regression.description.correlations["y"]["t"].robust_p)
    assert np.isnan(regression.bootstrap.b["t"].ci_low)
    assert regression.bootstrap.b["x"].ci_low < 0
    assert [np.isnan(case.ci_low) for case in regression.predictions.first] == [False, True]
    assert regression.results.checks["independence"].findings == {"withheld": ["t"]}


def test_a_reference_level_in_one_cluster_has_no_comparisons():
    data = null_study(0, 40, 1)
    data["site"] = np.where(data.g % 2, "b", "c")
    data.loc[data.g == 0, "site"] = "a"
    pairs = fitted(data, ["x", "site"]).probes.pairwise["site"]
    assert {(pair.first, pair.second): np.isnan(pair.p_holm) for pair in pairs} == {
        ("a", "b"): True,
        ("a", "c"): True,
        ("b", "c"): False,
    }


def test_two_clusters_give_no_test():
    regression = fitted(null_study(0, 2, None, size=60), bootstrap=100)
    assert regression.coefficient_table().p.isna().all()
    assert np.isnan(regression.enter.p)
    assert regression.diagnosis.tests.robust_reset.reason
    assert not regression.bootstrap


def test_no_johnson_neyman_bounds_stand_beside_corrected_slopes():
    assert not fitted(null_study(0, 8, None), ["x*t"]).probes.johnson_neyman
    assert fitted(null_study(0, 80, None), ["x*t"]).probes.johnson_neyman


def test_light_clusters_need_not_be_followed_one_by_one(monkeypatch):
    data = null_study(0, 60, 4)
    exact = fitted(data).enter
    monkeypatch.setattr(cluster_leverage, "_HEAVIEST", 10)
    rough = fitted(data).enter
    assert (rough.coefficients["t"].df, rough.df2) == approx((exact.coefficients["t"].df, exact.df2), rel=0.05)
