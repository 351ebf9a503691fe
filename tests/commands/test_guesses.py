"""A draft's guesses give the right numbers or stop the run, and the report says what they assume."""

import json

import jsonschema
import numpy as np
import pyreadstat
import pytest
from ruamel.yaml import YAML

from regpipe.commands.start import from_data
from regpipe.study.json_schema import json_schema
from reports import assert_well_formed, document, page_one
from support import pipeline, refusal, survey

DATA = survey(60)[["mood", "sleep"]]
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def drafted(folder, data, predictors="x", labels=None):
    file = folder / ("export.sav" if labels else "export.csv")
    if labels:
        pyreadstat.write_sav(data, file, variable_value_labels=labels)
    else:
        data.to_csv(file, index=False)
    if predictors:
        from_data(folder / "study", file, "mood", [predictors], {})
    else:
        from_data(folder / "study", file, None, [], {})
    keys = YAML(typ="safe").load(folder / "study/config/config.yaml")
    jsonschema.validate(json.loads(json.dumps(keys)), json.loads(json_schema()))
    return folder / "study"


def said(study):
    report = document(pipeline(study))
    assert_well_formed(report)
    return page_one(report)


def cycled(answers):
    return DATA.assign(x=(list(answers) * 60)[:60])


@pytest.mark.parametrize(
    "scores",
    [
        {
            "Extremely unlikely": 1,
            "Very unlikely": 2,
            "Somewhat unlikely": 3,
            "Somewhat likely": 4,
            "Very likely": 5,
            "Extremely likely": 6,
        },
        {"Strongly disagree": 1, "Neutral": 3, "Agree": 4, "Strongly agree": 5},
        {"Disagree strongly": 1, "Disagree": 2, "Agree": 3, "Agree strongly": 4},
        {"Never": 1, "Rarely": 2, "Often": 3, "Always": 4},
        {"Poor": 1, "Fair": 2, "Very good": 4, "Excellent": 5},
        {"(1) No plans": 1, "(2)": 2, "(4)": 4, "(5) Firm plans": 5},
        {"1 - Not at all": 1, "2": 2, "3": 3, "4": 4, "5 - Very much": 5},
        {"Strongly disagree": 1, "2": 2, "3": 3, "4": 4, "Strongly agree": 5},
    ],
    ids=lambda scores: next(iter(scores)),
)
def test_each_answer_gets_a_different_point(tmp_path, scores):
    study = drafted(tmp_path, cycled(scores))
    assert pipeline(study).sample.numbers("x").tolist() == cycled(scores.values()).x.tolist()
    answer, score = list(scores.items())[-1]
    assert "Assumed" in said(study) and f"{answer} = {score}" in said(study)


def test_rare_ends_of_a_rating_are_not_taken_for_gaps(tmp_path):
    answers = ["0 Not at all", *[str(i % 9 + 1) for i in range(58)], "10 Completely"]
    assert pipeline(drafted(tmp_path, cycled(answers))).sample.numbers("x")[[0, -1]].tolist() == [0, 10]


def test_ends_in_unknown_words_stop_the_run(tmp_path):
    assert '"Left" in data row 1' in refusal(drafted(tmp_path, cycled(["Left", *[2, 3, 4] * 4, "Right"])))


@pytest.mark.parametrize("repeats, scores", [(1, [1, 2, 4, 5]), (10, [1, 2, 3, 4])])
def test_another_question_shows_a_point_that_nobody_chose_unless_somebody_would_have(tmp_path, repeats, scores):
    data = cycled([*AGREEMENT[:2], *AGREEMENT[3:]] * repeats + AGREEMENT[3:] * 30).assign(other=AGREEMENT * 12)
    assert pipeline(drafted(tmp_path, data)).sample.numbers("x")[:4].tolist() == scores


@pytest.mark.parametrize(
    "answers",
    [
        ["15 minutes", "30 minutes", "1 hour", "2 hours"],
        ["1 Week", "2 Days", "3 Months"],
        ["Never", "Rarely", "Seldom", "Often"],
    ],
)
def test_answers_of_no_known_order_stay_categories(tmp_path, answers):
    assert set(pipeline(drafted(tmp_path, cycled(answers))).sample.categorical("x").levels) == set(answers)


@pytest.mark.parametrize(
    ("name", "labels", "is_categorical"),
    [
        ("race", None, True),
        ("x", {1: "White", 2: "Black", 3: "Asian", 4: "Other"}, True),
        ("x", {1: "White", 2: "Black"}, True),
        ("x", {1: "No plans", 5: "Firm plans"}, False),
        ("x", {1: "No plans", 2: "2", 3: "3", 4: "4", 5: "Firm plans"}, False),
        ("x", dict(enumerate(AGREEMENT, 1)), False),
        ("x", None, False),
    ],
)
def test_codes_are_categories_or_a_quantity(tmp_path, name, labels, is_categorical):
    data = cycled([1.0, 2, 3, 4, 5]).rename(columns={"x": name})
    study = drafted(tmp_path, data, name, {name: labels} if labels else None)
    assert bool(pipeline(study).sample.categorical(name)) == is_categorical
    assert ("unordered categories" if is_categorical else "equal steps of a quantity") in said(study)


def items():
    return survey(60)[["mood", "q1", "q2", "q3", "q4"]].astype(float)


@pytest.mark.parametrize("typo", [6, 7, 0, 33])
def test_one_typo_does_not_widen_the_range(tmp_path, typo):
    data = items()
    data.loc[9, "q3"] = typo
    assert f'must lie between 1 and 5, but has "{typo}" in data row 10' in refusal(drafted(tmp_path, data, "q"))


def test_the_report_says_which_answers_score_high(tmp_path):
    assert "q means high numbers on q1, q3, and q4, and low numbers on q2" in said(drafted(tmp_path, items(), "q"))
    (tmp_path / "labelled").mkdir()
    labels = {name: dict(enumerate(AGREEMENT[::-1], 1)) for name in ("q1", "q2", "q3", "q4")}
    study = drafted(tmp_path / "labelled", items(), "q", labels)
    assert "toward “Strongly disagree” on q1, q3, and q4, and answers toward “Strongly agree” on q2" in said(study)
    file = study / "config/config.yaml"
    file.write_text(file.read_text("utf-8").replace(", guessed: [items, range, reverse]", ""), "utf-8")
    assert "Assumed" not in said(study)


def test_a_scale_with_codes_out_of_order_is_scored_by_its_labels(tmp_path):
    data = items()
    codes = {1: 1, 2: 2, 3: 6, 4: 3, 5: 4}
    labels = {name: dict(zip(codes.values(), AGREEMENT, strict=True)) for name in data.columns[1:]}
    study = drafted(tmp_path, data.replace(dict.fromkeys(labels, codes)), "q", labels)
    assert pipeline(study).sample.numbers("q").tolist() == (data.q1 + 6 - data.q2 + data.q3 + data.q4).tolist()


def test_an_id_that_repeats_is_kept_and_allowed_for(tmp_path):
    study = drafted(tmp_path, DATA.assign(participant_id=np.arange(60) // 3, response_id=range(60)), "sleep")
    assert pipeline(study).sample.design.cluster_count == 20
    assert "In 60 rows from 20 people" in said(study) and "come from one person" in said(study)


def test_previews_do_not_sway_the_guesses(tmp_path):
    data = cycled(AGREEMENT).assign(Status=["Survey Preview", *["IP Address"] * 59])
    data.loc[0, "x"] = "asdf"
    assert pipeline(drafted(tmp_path, data)).sample.numbers("x")[:4].tolist() == [2, 3, 4, 5]


def test_a_draft_without_a_model_fits_its_schema(tmp_path):
    assert "main is empty" in refusal(drafted(tmp_path, items(), None))
