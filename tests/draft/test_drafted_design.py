import numpy as np
import pytest
from drafts import N, draft, keys, offers

RNG = np.random.default_rng(0)
Y = {"y": RNG.normal(size=N).round(2), "x": RNG.normal(size=N).round(2)}
SERIAL = np.arange(N) + 73001
NEAR_ONE = RNG.gamma(4, 0.25, N).round(3)
KILOS = RNG.normal(75, 13, N).round(1)
SEX = RNG.choice(["f", "m"], N)


@pytest.mark.parametrize(
    "name",
    [
        *[
            "id",
            "SEQN",
            "record_id",
            "ResponseId",
            "caseid",
            "pid",
            "idno",
            "_id",
            "hhID",
            "PROLIFIC_PID",
            "subj_nr",
            "lfdn",
            "序号",
        ],
        "ID del participante",
        "Please enter your participant ID:",
    ],
)
def test_an_id_is_found_and_its_values_are_not_shown(tmp_path, name):
    drafted = draft(tmp_path, Y | {name: SERIAL})
    assert keys(drafted)["data"]["id"] == name
    assert "73001" not in drafted.text


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("paid", SERIAL),
        ("email", [f"{number}@example.org" for number in SERIAL]),
        ("school_id", SERIAL // 10),
        ("pid", RNG.choice(9, N, p=[0.2, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1, 0.05, 0.05])),
    ],
)
def test_these_are_no_ids(tmp_path, name, values):
    assert "id" not in offers(draft(tmp_path, Y | {name: values}))["data"]


def test_a_label_shows_an_id(tmp_path):
    drafted = draft(tmp_path, Y | {"V0001": SERIAL}, labels={"V0001": "Respondent sequence number"})
    assert keys(drafted)["data"]["id"] == "V0001"


def test_an_id_in_the_model_is_questioned(tmp_path):
    assert "SEQN seems to be an ID" in draft(tmp_path, Y | {"SEQN": SERIAL}, "y", "seqn").remarks[0]


def test_numbers_that_each_country_uses_again_are_not_one_persons(tmp_path):
    columns = Y | {"idno": np.arange(N) % 40}
    drafted = draft(tmp_path, columns | {"cntry": np.repeat(["AT", "BE", "CH"], 40)}, "y", "x")
    assert "id" not in keys(drafted)["data"] and "cluster" not in keys(drafted)["models"]["main"]
    assert "differ in cntry" in drafted.remarks[0]
    panel = draft(tmp_path, columns | {"cntry": np.tile(["AT", "BE"], 60)}, "y", "x")
    assert keys(panel)["models"]["main"]["cluster"] == "idno"


def test_only_a_few_repeats_are_offered_for_exclusion(tmp_path):
    twice = offers(draft(tmp_path, Y | {"pid": np.arange(N) % (N - 2)}))
    assert twice["exclude"] == {"Answered twice": "pid is repeated"}
    assert offers(draft(tmp_path, Y | {"pid": np.arange(N) // 3}))["exclude"] is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, NEAR_ONE) for name in ["wtssall", "pspwght", "anweight", "weight", "wt", "Gewicht"]),
        *((name, NEAR_ONE * 30_000) for name in ["WTINT2YR", "WTMEC2YR", "finalwt", "_LLCPWT", "weight"]),
    ],
)
def test_a_survey_weight_is_offered_and_never_set(tmp_path, name, values):
    drafted = draft(tmp_path, Y | {name: values}, "y", "x")
    assert "weights" not in keys(drafted)["models"]["main"]
    assert offers(drafted)["models"]["main"]["weights"] == {"column": name, "kind": "sampling"}
    assert "not weighted" in drafted.remarks[0] and name in drafted.remarks[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("weight", KILOS),
        ("BMXWT", KILOS),
        ("final_weight", KILOS),
        ("bwt", KILOS * 45),
        ("weight_kg", NEAR_ONE),
        ("repwt12", NEAR_ONE),
    ],
)
def test_these_are_no_survey_weights(tmp_path, name, values):
    drafted = draft(tmp_path, Y | {name: values, "psu": SERIAL // 10}, "y", "x")
    assert "weights" not in drafted.text and not drafted.remarks


def test_of_several_weights_the_others_are_named(tmp_path):
    text = draft(tmp_path, Y | {"dweight": NEAR_ONE, "anweight": NEAR_ONE}).text
    assert "{column: anweight," in text and "dweight instead" in text


def test_demographics_are_offered_but_free_text_is_not(tmp_path):
    columns = {"What is your age?": SERIAL % 50 + 18, "age_of_car": SERIAL % 9, "Gender": SEX}
    columns["Ethnicity"] = [f"answer {number}" for number in SERIAL]
    assert offers(draft(tmp_path, Y | columns))["participants"] == {"describe": ["What is your age?", "Gender"]}


def test_a_plain_file_gets_no_offers(tmp_path):
    text = draft(tmp_path, Y).text
    assert not any(key in text for key in ("compute", "participants", "join", "weights", "repeated"))
