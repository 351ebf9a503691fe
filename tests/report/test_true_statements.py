"""Situations in which a right number invites a false sentence."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.stats.diagnostic import het_breuschpagan

from regpipe import regress
from regpipe.inference.records import Test
from regpipe.report.document import Table, plain_text
from regpipe.verdicts.assumptions import assumption_checks
from reports import assert_well_formed, document, page_one, prose
from support import ROOT, survey


def noise(n, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n, len(columns))), columns=list(columns))


def report_of(data, predictors, outcome="y", **keys):
    report = document(regress(data, outcome, predictors, **keys))
    assert_well_formed(report)
    return report


def table(report, key):
    (found,) = (block for block in report.blocks if isinstance(block, Table) and block.key.endswith(key))
    return [[plain_text(cell) for cell in row.cells] for row in found.rows]


def test_a_slope_that_reverses_does_not_stand():
    data = noise(300, "xay").eval("y = y - 0.25 * x")
    data.loc[:2, ["x", "y"]] = [[14, 12], [14.1, 12.2], [13.9, 11.9]]
    before = smf.ols("y ~ x + a", data).fit()
    after = smf.ols("y ~ x + a", data[3:]).fit()
    assert before.params["x"] > 0 > after.params["x"]
    assert max(before.pvalues["x"], after.pvalues["x"]) < 0.05
    results = regress(data, "y", ["x", "a"]).results
    assert results.robustness["x"].alternatives["refit"] == "fragile"
    assert results.checks["influence"].status == "failed"
    assert "The findings stand" not in prose(report_of(data, ["x", "a"]))


def test_an_overall_test_that_falls_does_not_stand():
    data = noise(150, "aby", seed=1).eval("b = a + b / 20")
    data.loc[:2, ["a", "b", "y"]] = [[4, 4, 4], [4.1, 4.1, 4.2], [3.9, 3.9, 4.1]]
    before = smf.ols("y ~ a + b", data).fit()
    after = smf.ols("y ~ a + b", data[3:]).fit()
    assert before.f_pvalue < 0.05 < min(after.f_pvalue, *before.pvalues[1:], *after.pvalues[1:])
    said = page_one(report_of(data, ["a", "b"]))
    assert "the conclusion about the model as a whole is fragile" in said
    assert "depends on cases" in said


def three_way():
    data = noise(400, "xzy")
    data["g"] = ["A", "B"] * 200
    data["h"] = np.resize(["p", "q", "r"], 400)
    data["w"] = noise(400, "w", seed=1).w
    data[["x", "z", "w"]] -= data[["x", "z", "w"]].mean()
    return data.assign(y=data.y + 0.6 * data.x * data.z * (data.g == "B"))


def test_a_three_way_product_is_probed_within_each_level():
    data = three_way()
    probes = regress(data, "y", ["x*z*g"]).probes
    for found, level in zip(probes.conditional_products["x:z:g"], "AB", strict=True):
        fit = smf.ols(f"y ~ x * z * C(g, Treatment('{level}'))", data).fit()
        assert found.at == level
        assert found.estimate.b == approx(fit.params["x:z"])
        assert found.estimate.p == approx(fit.pvalues["x:z"])
    said = prose(report_of(data, ["x*z*g"]))
    assert "At g = A, it was not significant" in said
    assert "At g = B, it was significant" in said
    assert "should not be taken to differ" not in said


def test_a_three_way_product_of_quantities_and_of_several_levels():
    data = three_way()
    high = regress(data, "y", ["x*z*w"]).probes.conditional_products["x:z:w"][2]
    fit = smf.ols("y ~ x * z * shifted", data.assign(shifted=data.w - data.w.std())).fit()
    assert (high.estimate.b, high.estimate.se) == approx((fit.params["x:z"], fit.bse["x:z"]))
    found = regress(data, "y", ["x*h*g"]).probes.conditional_tests["x:h:g"][1].test
    fit = smf.ols("y ~ x * h * C(g, Treatment('B'))", data).fit()
    assert found.df1 == 2
    assert found.statistic == approx(fit.f_test("x:h[T.q], x:h[T.r]").fvalue)


def test_the_test_beside_simple_slopes_is_of_those_slopes():
    data = three_way().eval("y = y + 0.5 * x * z**2")
    regression = regress(data, "y", ["x*z", "z^2", "x:z^2"])
    fit = smf.ols("y ~ x * z + x * I(z**2)", data).fit()
    both = np.eye(6)[[fit.params.index.get_loc(name) for name in ("x:z", "x:I(z ** 2)")]]
    assert regression.probes.moderation_tests["x:z"].statistic == approx(fit.f_test(both).fvalue)


def test_slopes_that_differ_by_group_are_not_pooled_on_page_one():
    data = noise(200, "xy").assign(g=["A", "B"] * 100).eval("y = y + 0.8 * x * (g == 'B')")
    said = page_one(report_of(data, ["x"], by="g"))
    assert "The slope differed by g" in said
    assert "not significant in A, and positive in B" in said
    assert "went with" not in said


def test_a_pooled_slope_that_no_group_has_is_not_reported():
    data = noise(200, "xy").assign(g=["A", "B"] * 100)
    data = data.eval("y = y - 0.5 * x + 9 * (g == 'B')")
    data = data.eval("x = x + 5 * (g == 'B')")
    said = page_one(report_of(data, ["x"], by="g"))
    assert "was negative in A and B" in said
    assert "went with" not in said


@pytest.mark.parametrize(
    ("terms", "phrase"),
    [
        (["x:z"], "without x and z in the model that is no sign of an interaction"),
        (["z", "x:z"], "without x in the model that is no sign of an interaction"),
        (["x^2"], "without x in the model that is no sign of a curve"),
    ],
)
def test_a_product_or_square_without_its_lower_terms(terms, phrase):
    said = prose(report_of((noise(200, "xzy") + 6).eval("y = y + x"), terms))
    assert phrase in said
    for claim in ("depended on", "curved", "Moderation", "minimum at", "interaction was"):
        assert claim not in said


def test_a_slope_through_the_origin_is_no_association():
    said = prose(report_of((noise(100, "xy") + 10).eval("y = 30 + y - 2 * x"), ["x"], intercept=False))
    assert "through the origin was positive" in said
    assert "went with" not in said
    assert "associated" not in said


def test_a_remedy_that_only_shrinks_a_departure_says_so():
    data = noise(3000, "xy").eval("y = y + x + 0.3 * x**2 + 0.04 * x**3")
    regression = regress(data, "y", ["x"])
    (square,) = regression.diagnosis.remedies
    assert square.reset.p < 0.05
    assert square.cures == []
    assert square.eases == ["linearity"]
    report = report_of(data, ["x"])
    assert "still detectable, but under the cutoff" in page_one(report)
    assert f"{100 * square.reset.effect:.1f}% of the residual variance" in table(report, "remedies")[-1][1]


@pytest.mark.parametrize(
    ("p", "effect", "shift", "status", "phrases"),
    [
        (0.01, 0.05, 0.11, "failed", ["5.0% of the variation in the spread, which reaches", "Because of the share"]),
        (0.01, 0.01, 0.11, "minor", ["1.0% of the variation in the spread, which is under", "11.0%, which is under"]),
        (0.01, 0.01, 0.16, "failed", ["16.0%, which is over the cutoff of 15%", "Because of that difference"]),
        (0.01, 0.01996, 0.01, "minor", ["explain 1.996%"]),
        (0.5, 0.001, 0.30, "failed", ["30.0%, which is over the cutoff of 25%", "No test detected unequal variance"]),
        (0.5, 0.001, 0.20, "minor", ["20.0%, which is under the cutoff of 25%"]),
    ],
)
def test_equal_variance_prints_what_decided(p, effect, shift, status, phrases):
    regression = regress(survey(200), "mood", ["sleep", "stress"])
    regression.settings["plots"] = True
    tests = replace(regression.diagnosis.tests, breusch_pagan=Test(5, p, 2, effect=effect), hc3_shift=shift)
    checks = assumption_checks(tests, regression.enter, 0.05, "classical")
    diagnosis = replace(regression.diagnosis, tests=tests, checks=checks)
    report = document(regression, replace(regression.results, diagnosis=diagnosis))
    assert checks["equal_variance"].status == status
    assert [phrase for phrase in phrases if phrase not in prose(report)] == []
    assert f"HC3 moves an SE by {100 * shift:.1f}%" in table(report, "checks")[3][1]


@pytest.mark.parametrize("terms", [["x", "team"], ["x", "team", "z", "x:z"]])
def test_a_rare_reference_level_is_no_collinearity(terms):
    data = noise(600, "xzy").assign(team=["red", "green"] * 300)
    data.loc[0, "team"] = "amber"
    regression = regress(data, "y", terms)
    assert regression.diagnosis.tests.collinearity.condition_indices[-1] > 30
    assert regression.results.checks["collinearity"].status == "passed"


def test_sample_size_counts_what_the_rows_are_worth():
    people = noise(16, "abcdy").rename_axis("person").reset_index()
    data = people.loc[people.index.repeat(20)]
    for keys in ({"cluster": "person"}, {"id": "person"}):
        results = regress(data, "y", list("abcd"), **keys).results
        assert results.sample_size.effective == approx(16)
        assert results.checks["sample_size"].status == "failed"
    weighted = regress(noise(100, "xy").assign(w=[1, 9] * 50), "y", "x", weights={"column": "w", "kind": "sampling"})
    assert weighted.results.sample_size.effective == approx(500**2 / (50 + 50 * 81))


def test_people_with_several_rows_are_not_counted_several_times():
    data = survey(90).assign(who=np.arange(90) // 3)
    said = page_one(report_of(data, ["sleep"], "mood", id="who"))
    assert "In 90 rows from 30 people" in said
    assert "Add cluster" in said


@pytest.mark.parametrize("outcome", ["mood", "log(mood)", "q1"])
def test_the_error_of_the_estimate_is_no_share_of_the_mean(outcome):
    assert "of the mean of" not in prose(report_of(survey(), ["sleep"], outcome))


def test_a_remedy_whose_test_finds_nothing_is_not_said_to_leave_a_detectable_departure():
    items = pd.read_csv(ROOT / "data/raw/nuts.csv")
    stems = ["buy", "price", "quality", "taste", "local", "prep", "nutrition"]
    data = pd.DataFrame({stem: items.filter(regex=f"^{stem}_").sum(axis=1, skipna=False) for stem in stems}).dropna()
    logged = smf.ols(f"np.log(buy) ~ {' + '.join(stems[1:])}", data).fit()
    assert het_breuschpagan(logged.resid, logged.model.exog)[1] > 0.05
    shift = (logged.HC3_se / logged.bse - 1)[1:].abs().max()
    said = prose(report_of(data, stems[1:], "buy"))
    expected = f"logarithm of buy, no test detected unequal variance, though HC3 moved a standard error by {shift:.1%}"
    assert expected in said
    assert "still detectable" not in said


def test_groups_alone_make_no_empty_section_on_measures():
    assert "Measures" not in prose(report_of(survey(), ["sleep"], "mood", by="sex"))
    assert "Measures" in prose(report_of(survey(), ["site"], "mood", by="sex"))
