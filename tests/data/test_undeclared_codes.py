"""A code for no answer never enters a mean unseen, and a real value is not taken for one."""

import numpy as np
import pyreadstat
import pytest

from regpipe import StudyError, regress
from support import MODEL, pipeline, refusal, survey, write_study

RATINGS = [1, 2, 3, 4, 5] * 8
AGES = list(range(18, 86))


def with_x(values):
    return survey(len(values)).assign(x=values)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*RATINGS, 9], [9]),
        ([*RATINGS, 8, 9, 9], [8, 9]),
        ([*RATINGS, 9, -99], [-99, 9]),
        ([*[1, 2] * 20, 7, 9], [7, 9]),
        ([*[0, 1] * 20, 9], [9]),
        ([*list(range(1, 8)) * 15, 9, 9], [9]),
        ([*RATINGS, -1, -2], [-2, -1]),
        ([*RATINGS, 998, 999], [998, 999]),
        ([*AGES, -3], [-3]),
        ([*AGES, 99, 99, 99], [99]),
        ([*np.linspace(150, 190, 37), -1], [-1]),
        ([20, 25, 30, 35] * 9 + [99], [99]),
        ([100, 5000, 90_000, -9] * 9, [-9]),
        ([0, -1, -9, *range(1000, 38_000, 1000)], [-9, -1]),
        ([*list(range(11)) * 4, -1], [-1]),
        ([*list(range(11)) * 4, -1, -2], [-2, -1]),
        ([*np.linspace(0, 10, 101).round(1), -1], [-1]),
    ],
)
def test_codes_stop_the_run_until_they_are_declared(values, codes):
    with pytest.raises(StudyError) as error:
        regress(with_x(values), "mood", "x")
    assert f"missing_codes: {codes}" in str(error.value)
    assert "range" in str(error.value)
    declared = regress(with_x(values), "mood", "x", variables={"x": {"missing_codes": codes}})
    assert declared.enter.n == sum(value not in codes for value in values)
    assert regress(with_x(values), "mood", "x", variables={"x": {"range": [-99, 10**5]}}).enter.n == len(values)


@pytest.mark.parametrize(
    "values",
    [
        [0] * 20 + [1] * 12 + [2] * 6 + [3, 3, 4, 9],
        [1, 2, 3, 4, 5, 9],
        list(range(1, 10)) * 4,
        [1, 2, 3, 4, 6, 8] * 6,
        [-3, -2, -1, 1, 2, 3] * 6,
        list(range(-9, 10)) * 2,
        [-1, 0, 1, 2] * 9,
        list(range(-3, 9)) * 3,
        [*range(40, 96), 99, 99, 99],
        [59, 79, 99] * 9,
    ],
)
def test_real_values_pass(values):
    assert regress(with_x(values), "mood", "x").enter.n == len(values)


def test_a_tick_box_with_a_code_for_no_tick_is_refused():
    with pytest.raises(StudyError, match=r"missing_codes: \[-99\]"):
        regress(with_x([1, -99] * 20), "mood", "x")


def test_a_category_may_be_coded_9_but_not_99():
    keys = {"variables": {"x": {"type": "categorical"}}}
    assert "x[9]" in regress(with_x([*RATINGS, 9, 9]), "mood", "x", **keys).enter.coefficients
    with pytest.raises(StudyError, match=r"missing_codes: \[99\].*levels"):
        regress(with_x([*RATINGS, 99, 99]), "mood", "x", **keys)


@pytest.mark.parametrize(("rule", "code"), [("x < 18", -99), ("x < 16", -9), ("x > 67", 999), ("x >= 85", 999)])
def test_a_rule_does_not_take_a_code_for_an_age(rule, code):
    data = with_x([*AGES, code, code])
    with pytest.raises(StudyError, match=rf"missing_codes: \[{code}\]"):
        regress(data, "mood", "sleep", exclude={"Age": rule})
    assert regress(data, "mood", "sleep", exclude={"Age": rule}, missing_codes=[code]).sample.cases.rows[-1] == 69


@pytest.mark.parametrize(
    ("rule", "code", "left"), [("x > 120", 999, 68), ("x < 0", -99, 68), ("x == 999", 999, 68), ("x < 20", 999, 68)]
)
def test_a_rule_may_be_aimed_at_a_code_or_miss_it(rule, code, left):
    assert regress(with_x([*AGES, code, code]), "mood", "sleep", exclude={"Why": rule}).enter.n == left


def labelled(folder, values, labels, kind):
    write_study(folder, f"variables: {{x: {{type: {kind}}}}}\n" + MODEL.replace("stress", "x"), name="data.sav")
    pyreadstat.write_sav(with_x(values), folder / "data/raw/data.sav", variable_value_labels={"x": labels})
    return folder


def test_a_code_labelled_as_no_answer_is_not_averaged(tmp_path):
    said = refusal(labelled(tmp_path, [*RATINGS, 6], {1: "Low", 5: "High", 6: "Don’t know"}, "numeric"))
    assert "missing_codes: [6]" in said
    assert 'labelled "Don’t know"' in said


@pytest.mark.parametrize(
    ("values", "labels", "kind"),
    [
        (RATINGS, {1: "No", 3: "Don't know", 5: "Yes"}, "numeric"),
        ([*RATINGS, 9], {9: "Nine or more"}, "numeric"),
        ([*RATINGS, 99, 99], {99: "Other"}, "categorical"),
    ],
)
def test_labels_can_show_that_a_code_is_real(tmp_path, values, labels, kind):
    assert pipeline(labelled(tmp_path, values, labels, kind)).enter.n == len(values)


def test_an_unlabelled_code_among_labelled_categories_is_refused(tmp_path):
    assert "missing_codes: [99]" in refusal(labelled(tmp_path, [1, 2, 99] * 9, {1: "A", 2: "B"}, "categorical"))
