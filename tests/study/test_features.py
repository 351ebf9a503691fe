"""The table of what goes with what is true of the results, of the refusals and of the manual."""

import subprocess
import sys

import numpy as np
import pytest

from regpipe import StudyError, regress
from regpipe.study.features import Feature, manual_table
from support import ROOT, survey

SCALES = {"calm": {"items": "q1 to q4", "range": [1, 5], "reverse": "q2"}}


def weights(kind):
    return {"weights": {"column": "times", "kind": kind}}


def fitted(**keys):
    data = survey(240).assign(times=np.arange(240) % 3 + 1)
    data.loc[:9, "sleep"] = None
    return regress(data, "mood", ["sleep", "site", "calm"], scales=SCALES, **keys)


def numbers_by_feature(regression):
    """A number that each feature gives, which is NaN without it."""
    fit = regression.enter
    tests = regression.diagnosis.tests
    described = regression.description
    power = regression.probes.power
    return {
        Feature.INFORMATION_CRITERIA: fit.aic,
        Feature.R2_INTERVAL: fit.r2_ci_low,
        Feature.SEQUENTIAL_F: fit.terms["site"].f_sequential,
        Feature.EQUAL_VARIANCE_TESTS: np.fmax(tests.breusch_pagan.p, tests.levene["site"].p),
        Feature.SHAPIRO_WILK: tests.shapiro_wilk.p,
        Feature.DURBIN_WATSON: tests.durbin_watson.p,
        Feature.OUTLIER_TEST: regression.influence.outlier.bonferroni_p,
        Feature.POWER: power.smallest_r2 if power else np.nan,
        Feature.MISSING_DATA_TESTS: np.fmax(described.missing.little.p, described.missing.differences["mood"].test.p),
        Feature.MARDIA: described.mardia.skewness if described.mardia else np.nan,
        Feature.RELIABILITY_INTERVAL: described.scales["calm"].ci_low,
    }


ROBUST = {"R2_INTERVAL", "SEQUENTIAL_F"}
WEIGHTED = {"MARDIA", "RELIABILITY_INTERVAL"}
COMPLEX = WEIGHTED | {"POWER", "MISSING_DATA_TESTS"}
OF_RESIDUALS = {"EQUAL_VARIANCE_TESTS", "SHAPIRO_WILK", "DURBIN_WATSON", "OUTLIER_TEST"}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, set()),
        (weights("precision"), WEIGHTED),
        (weights("frequency"), {"DURBIN_WATSON"}),
        (weights("sampling"), ROBUST | COMPLEX | OF_RESIDUALS | {"INFORMATION_CRITERIA"}),
        ({"standard_errors": "hc3"}, ROBUST),
        ({"cluster": "school", "standard_errors": "classical"}, COMPLEX),
        ({"cluster": "school", **weights("frequency")}, ROBUST | COMPLEX | {"DURBIN_WATSON"}),
    ],
)
def test_results_lack_what_the_table_rules_out_and_nothing_else(keys, expected):
    regression = fitted(**keys)
    numbers = numbers_by_feature(regression)
    assert {feature.name for feature, number in numbers.items() if np.isnan(number)} == expected
    assert {feature.name for feature in numbers if not regression.model.support.allows(feature)} == expected


@pytest.mark.parametrize(("kind", "is_replaced"), [("precision", False), ("sampling", True)])
def test_robust_tests_replace_the_classical_ones_that_are_ruled_out(kind, is_replaced):
    regression = fitted(standard_errors="hc1", **weights(kind))
    tests = regression.diagnosis.tests
    correlation = regression.description.correlations["mood"]["calm"]
    assert (tests.reset == tests.robust_reset) == is_replaced
    assert (correlation.p == correlation.robust_p) == is_replaced


@pytest.mark.parametrize(
    ("kind", "keys", "fix"),
    [
        ("sampling", {"standard_errors": "classical"}, "wrong under sampling weights; remove standard_errors"),
        ("sampling", {"selection": {"methods": "forward", "criterion": "bic"}}, "select with criterion: p"),
        ("frequency", {"order": "w"}, "have no order; remove order"),
    ],
)
def test_a_combination_is_refused_for_its_estimator_alone(kind, keys, fix):
    with pytest.raises(StudyError, match=fix):
        fitted(**weights(kind), **keys)
    assert fitted(**weights("precision"), **keys).enter.n == 230


def test_the_manual_holds_the_current_table():
    assert f"\n\n{manual_table()}\n\n" in (ROOT / "docs/methods.md").read_text("utf-8")


def test_a_study_file_is_validated_without_numpy():
    script = "import sys, regpipe.study.schema; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
