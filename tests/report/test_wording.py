"""Each sentence follows from the numbers. Where a case is hard to draw, the results are made up."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from regpipe import regress
from regpipe.inference.records import Test
from regpipe.verdicts.assumptions import assumption_checks
from regpipe.verdicts.robustness import robustness
from reports import assert_well_formed, document, prose
from support import survey

SCALE = {"calm": {"items": "q1 to q4", "range": [1, 5], "reverse": "q2"}}


def report_text(data=None, predictors=("sleep", "stress"), outcome="mood", **keys):
    report = document(regress(survey(120) if data is None else data, outcome, predictors, **keys))
    assert_well_formed(report)
    return prose(report)


def with_p(p, alpha=0.05):
    """A report in which the model and the slope of sleep have this p."""
    regression = regress(survey(), "mood", ["sleep"], alpha=alpha)
    regression.settings["plots"] = True
    fit = regression.enter
    slope = replace(fit.coefficients["sleep"], p=p)
    term = replace(fit.terms["sleep"], p=p)
    made_up = replace(fit, p=p, coefficients=fit.coefficients | {"sleep": slope}, terms={"sleep": term})
    return prose(document(regression, replace(regression.results, enter=made_up)))


def test_a_significant_slope_has_a_direction_and_plain_words():
    said = with_p(0.0499)
    assert "higher sleep went with higher mood" in said
    assert "the null hypothesis was rejected" in said
    assert "In plain words, of two cases, the one" in said
    assert "held constant" not in said


@pytest.mark.parametrize(("p", "alpha"), [(0.0501, 0.05), (0.03, 0.01)])
def test_a_slope_that_is_not_significant_has_none(p, alpha):
    said = with_p(p, alpha)
    assert "did not account for a statistically significant share" in said
    assert not any(
        phrase in said for phrase in ("went with", "positively associated", "In plain words", "Cohen’s benchmarks")
    )


def test_no_direction_is_given_at_an_uncentered_zero():
    data = survey(200).eval("mood = (sleep - 3) * (stress - 20) + w")
    said = report_text(data, ["sleep*stress"], center=[])
    assert "were significant with the other parts at zero" in said
    assert "went with" not in said


def test_alpha_drives_every_interval():
    said = report_text(alpha=0.01, scales=SCALE, predictors=["sleep*calm"], bootstrap=200)
    assert "99% CI" in said and "α = .01" in said and "95% CI" not in said


def verdict(name, n, **made_up):
    regression = regress(survey(), "mood", ["sleep", "stress"])
    nothing_found = replace(
        regression.diagnosis.tests,
        robust_reset=Test(1, 0.5, effect=0),
        curvature={},
        breusch_pagan=Test(1, 0.5, effect=0),
        shapiro_wilk=Test(0.99, 0.5),
        hc3_shift=0.01,
        skewness=0,
        kurtosis=0,
    )
    tests = replace(nothing_found, **made_up)
    fit = replace(regression.enter, n=n, df_residual=n - 3)
    return assumption_checks(tests, fit, 0.05, "classical")[name].status


@pytest.mark.parametrize(
    ("name", "n", "made_up", "expected"),
    [
        ("linearity", 200, {}, "passed"),
        ("linearity", 20, {}, "inconclusive"),
        ("linearity", 200, {"robust_reset": Test(9, 0.001, effect=0.08)}, "failed"),
        ("linearity", 10**6, {"robust_reset": Test(99, 1e-30, effect=0.0002)}, "minor"),
        ("equal_variance", 10**6, {"breusch_pagan": Test(99, 1e-30, effect=0.0001)}, "minor"),
        ("equal_variance", 200, {"breusch_pagan": Test(20, 1e-4, effect=0.1)}, "failed"),
        ("normality", 3000, {"shapiro_wilk": Test(0.99, 1e-9), "skewness": 0.3}, "minor"),
        ("normality", 100, {"shapiro_wilk": Test(0.8, 1e-9), "skewness": 1.8}, "failed"),
        ("independence", 200, {"durbin_watson": Test(0.9, 1e-9)}, "not_judged"),
        ("independence", 200, {"durbin_watson": Test(0.9, 1e-9), "ordered": True}, "failed"),
    ],
)
def test_verdicts_need_both_evidence_and_size(name, n, made_up, expected):
    assert verdict(name, n, **made_up) == expected


@pytest.mark.parametrize(
    ("shift", "se_factor", "p", "expected"),
    [(0, 3, 0.01, "stands"), (0.5, 1.1, 0.06, "borderline"), (1.1, 1, 0.06, "fragile"), (0, 1.3, 0.06, "fragile")],
)
def test_a_finding_is_fragile_only_if_the_estimate_moves(shift, se_factor, p, expected):
    regression = regress(survey(), "mood", ["sleep"])
    original = regression.enter.coefficients["sleep"]
    refitted = replace(original, b=original.b - shift * original.se, se=original.se * se_factor, p=p)
    influence = replace(regression.influence, hc3={"sleep": refitted})
    assert robustness(regression.enter, influence, None, 0.05)["sleep"].verdict == expected


def noise(n=120):
    return survey(n).assign(mood=np.random.default_rng(1).normal(9, 1, n))


def fanned():
    data = survey(200)
    return data.assign(mood=np.exp(0.3 * data.stress + np.random.default_rng(1).normal(0, 0.4, 200)))


def outlying():
    data = noise(30)
    data.loc[9, ["sleep", "mood"]] = [20, 30]
    return data


@pytest.mark.parametrize(
    ("arguments", "phrases"),
    [
        ({"data": survey(15)}, ["little power, so this does not show that the assumption holds"]),
        (
            {"data": noise(), "selection": {"methods": "forward", "criterion": "bic"}},
            ["kept no predictor", "is not a test", "too small"],
        ),
        ({"data": fanned()}, ["standard_errors: hc3", "write outcome: log(mood)", "as it was specified"]),
        ({"data": survey(120).eval("mood = w + (sleep - 7) ** 2")}, ["add sleep^2 to the predictors"]),
        (
            {"data": outlying(), "id": "who"},
            ["Not every finding stands", "depend on cases 10", "No case was dropped"],
        ),
        ({"data": survey().eval("mood = 2 * sleep")}, ["reproduced mood exactly", "therefore left out"]),
        ({"data": survey(120).eval("stress = sleep + w / 10")}, ["overlap heavily"]),
        (
            {"data": survey(200).eval("stress = sleep + w").eval("mood = stress - sleep + q1 / 9")},
            ["signs of suppression"],
        ),
        ({"predictors": ["sleep*stress"], "center": []}, ["comes only from products or powers", "other parts at zero"]),
        (
            {"predictors": ["calm"], "scales": {"calm": {"items": "q1 to q4", "range": [1, 5]}}},
            ["q2 runs against the other items"],
        ),
        (
            {"weights": {"column": "w", "kind": "sampling"}},
            ["There is no AIC or BIC", "weighted by w (sampling weights)"],
        ),
        ({"cluster": "school", "standard_errors": "cr1"}, ["With only 15 clusters", "design effect"]),
        ({"data": survey(64), "cluster": "school"}, ["so their tests were corrected", "(Pustejovsky & Tipton, 2018)"]),
        ({"by": "sex"}, ["not in itself evidence of a difference"]),
        ({"outcome": "log(mood)", "predictors": ["log(sleep)"]}, ["twice as high", "% higher on mood"]),
        ({"intercept": False}, ["uncentered"]),
        ({"alpha": 0.1}, ["α = .10."]),
        ({"alpha": 0.005}, ["α = .005."]),
        (
            {"predictors": ["sleep*stress"]},
            ["With sleep and stress at their means, higher sleep went with higher mood", "stress with lower mood"],
        ),
        ({"predictors": ["sleep*stress", "w"]}, ["at their means, and the other predictors held constant, higher"]),
        ({"predictors": ["sleep", "sleep^2"]}, ["With sleep at its mean, higher sleep went with higher mood"]),
    ],
)
def test_situations(arguments, phrases):
    said = report_text(**arguments)
    assert [phrase for phrase in phrases if phrase not in said] == []


TERMS = [
    "sleep",
    "site",
    "sex",
    "calm",
    "sleep*stress",
    "site*stress",
    "sleep^2",
    "log(sleep)",
    "sex*site",
    "sleep*stress*sex",
]
OPTIONS = {
    "intercept": False,
    "weights": {"column": "w", "kind": "precision"},
    "cluster": "school",
    "standard_errors": "hc3",
    "order": "stress",
    "selection": {"methods": ["stepwise", "subsets"], "resamples": 8},
    "bootstrap": 100,
    "validation": {"folds": 3},
    "power": {"f2": 0.1},
    "variables": {"site": {"coding": "effects"}},
}


@pytest.mark.parametrize("seed", range(25))
def test_any_mix_of_options_reads_cleanly(seed):
    rng = np.random.default_rng(seed)
    data = survey(rng.choice([40, 150]), seed) if seed % 3 else noise(60)
    is_missing = rng.random(len(data)) < 0.1
    unit = rng.choice([1, 1e-9, 1e9])
    data["sleep"] = data.sleep.mask(is_missing) * unit
    keys = {key: value for key, value in OPTIONS.items() if rng.random() < 0.3}
    terms = rng.choice(TERMS, rng.integers(1, 4), replace=False).tolist()
    assert report_text(data, terms, scales=SCALE, **keys)


def test_forty_predictors():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 41)), columns=[f"v{i}" for i in range(41)])
    data["v0"] += data.sum(axis=1)
    said = report_text(data, predictors=list(data.columns[1:]), outcome="v0")
    assert "40 of the 40 terms were statistically significant" in said
