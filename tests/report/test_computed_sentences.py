"""The Method says how each computed variable was made."""

import numpy as np
import pytest

from regpipe import regress
from regpipe.report.document import Table, plain_text
from regpipe.report.formulas import Formulas
from regpipe.study.expressions.parser import parse
from reports import assert_well_formed, document, prose
from support import survey

CHEER = {"Cheer": {"items": ["q1 to q4"], "range": [1, 5], "reverse": ["q2"]}}


def answers():
    data = survey(40)
    data["age"] = np.arange(20.0, 60)
    data["pets"] = ["1,2", "2", "3", None] * 10
    data["day"] = [f"2021-03-{1 + row % 28:02}" for row in range(40)]
    return data


def method(compute, predictors=("made",), data=None, full=False, **keys):
    model = regress(answers() if data is None else data, "mood", list(predictors), compute=compute, **keys)
    report = document(model, full=full)
    assert_well_formed(report)
    return report


@pytest.mark.parametrize(
    ("expression", "formula"),
    [
        ("a / (b / 100)^2", "a / (b / 100)²"),
        ("a - (b - c) * -d", "a − (b − c) × (−d)"),
        ("(-a)^2 - -a^2", "(−a)² − (−(a²))"),
        ("a / (b * c) ^ (1 / 3)", "a / (b × c)^(1 / 3)"),
        ("(a > -1) + (b is missing) * 12500", "(a > −1) + (b is missing) × 12500"),
        ("not (a <= 1 or b != 2)", "not (a ≤ 1 or b ≠ 2)"),
        ("a not in [1, x] and (b contains y or c >= 0.5)", "a not in {1, “x”} and (b contains “y” or c ≥ 0.5)"),
        ("abs(log(a)) + sqrt(mean(a to c, at_least=2))", "|ln(a)| + √(mean(a to c, at least 2))"),
        ("`Weight (kg)` / `body height`^2", "[Weight (kg)] / (body height)²"),
    ],
)
def test_a_formula_keeps_its_meaning(expression, formula):
    assert Formulas(str, {})(parse(expression)) == formula


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("sleep - stress", "was computed as sleep minus stress."),
        ("z(age)", "was the z score of age (M = 39.50, SD = 11.69 in 40 rows)."),
        ("age - grand_mean(age)", "was age minus its overall mean (M = 39.50 in 40 rows)."),
        ("group_mean(age, site)", "was the mean of age among those with the same site."),
        ("mean(q1 to q4)", "was the mean of q1 to q4, if none was missing."),
        ("sum(q1 to q3, at_least=2)", "was the sum of q1, q2, and q3, from the values present if there were at least"),
        ("sd(q1 to q4, at_least=1)", "was the standard deviation of q1 to q4, from the values present if there were"),
        ("first(q1, q3)", "was the first of q1 and q3 that was not missing."),
        ("days(2021-01-01, day)", "was the number of days from 2021-01-01 to day."),
        ("age >= 30", "was 1 if age ≥ 30, and 0 otherwise. A computed variable was missing where its condition"),
        ('if(age < 30, "a<b", "*c*")', "was “a<b” if age < 30, and “*c*” otherwise."),
        ("age > grand_median(age)", "was 1 if age > grand_median(age), and 0 otherwise (for age, Mdn = 39.50 in 40"),
        ("floor(age / 10)", "was computed as floor(age / 10). Here, floor(x) rounds down to a whole number."),
    ],
)
def test_common_forms_are_put_in_words(expression, words):
    assert f"Made {words}" in prose(method({"made": expression}))


@pytest.mark.parametrize(
    ("expression", "ending", "analysed"),
    [
        ("has(pets, 2)", "(missing if the question was unanswered).", 30),
        ("first(has(pets, 2), 0)", "or the question was unanswered.", 40),
    ],
)
def test_a_blank_list_of_ticks_is_said_to_count_as_it_does(expression, ending, analysed):
    text = prose(method({"made": expression}))
    assert f"Made was 1 if option 2 of pets was selected, and 0 if it was not {ending}" in text
    assert regress(answers(), "mood", ["made"], compute={"made": expression}).enter.n == analysed


def test_a_band_has_the_label_of_its_own_code_unless_it_is_recoded():
    compute = {"made": "band(age, 30, 45)"}
    levels = {"levels": {3: "Old", 1: "Young", 2: "Middle"}, "label": "age group"}
    assert (
        "Age group was age divided into three bands: below 30 (Young), 30 to below 45 (Middle), and 45 or above (Old)."
    ) in prose(method(compute, variables={"made": levels}))
    recoded = levels | {"recode": {1: 3, 2: 2, 3: 1}}
    assert (
        "was computed as age divided into three bands: below 30 (1), 30 to below 45 (2), and 45 or above (3); "
        "it was then recoded"
    ) in prose(method(compute, variables={"made": recoded}))


def test_a_z_score_names_the_rows_behind_it_and_rules_explain_their_own_variables():
    data = answers()
    data.loc[0, "mood"] = np.nan
    compute = {"made": "z(age)", "spread": "sd(q1 to q4)", "cheer2": "Cheer / 2"}
    rules = {"Old": "age >= 50", "Flat": "spread < 0", "Far": "made > 9"}
    text = prose(method(compute, ["made", "cheer2"], data, full=True, exclude=rules, scales=CHEER))
    assert "(M = 34.50, SD = 8.80 in 30 rows)" in text
    assert "after the exclusion criteria had been applied but before listwise deletion." in text
    assert "One variable was used only for exclusion. Spread was computed as the standard deviation of q1" in text
    assert "came from the rows that the rules above it had kept. Items entered these computations without rev" in text


def test_a_write_in_stays_out_of_a_definition():
    data = answers().assign(job=["lion tamer"] * 2 + ["clerk"] * 38)
    report = method({"made": 'job == "lion tamer"'}, data=data)
    assert "Made was 1 if job = […], and 0 otherwise." in prose(report)
    assert "lion" not in "".join(report.texts())


def test_many_definitions_make_a_table_that_includes_ready_made_columns():
    variables = {
        "sleep": {"computed_as": "b / 2, where b = log(a) and a = x + 1"},
        "stress": {"computed_as": "the <3 score & no more"},
    }
    report = method({"c": "age^2", "made": "c + q1"}, ["made", "sleep", "stress"], variables=variables)
    (table,) = (block for block in report.blocks if isinstance(block, Table) and block.key == "main/computed")
    assert [[plain_text(cell) for cell in row.cells] for row in table.rows] == [
        ["a", "x + 1 (computed beforehand)"],
        ["b", "the natural logarithm of a (computed beforehand)"],
        ["sleep", "b / 2 (computed beforehand)"],
        ["stress", "the <3 score & no more (computed beforehand)"],
        ["c", "age²"],
        ["made", "c + q1"],
    ]


def test_plain_words_suit_computed_predictors():
    assert "one standard deviation higher on made" in prose(method({"made": "z(sleep)"}, full=True))
    tied = method({"made": "abs(sleep - 7)"}, ["sleep", "made"], full=True)
    assert "was positively associated" in prose(tied)
    assert "In plain words" not in prose(tied)


def test_a_guessed_category_that_is_only_an_input_is_not_called_a_quantity():
    variables = {"q1": {"type": "categorical", "guessed": ["type"]}}
    assert "The values of q1 are unordered categories." in prose(method({"made": "q1 == 3"}, variables=variables))
