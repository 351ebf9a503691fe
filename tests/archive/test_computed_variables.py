"""What an archive holds of computed variables, joins and the participants. Everything private has a marked word."""

import re

import numpy as np
import pandas as pd
import pytest

from regpipe.archive.compare import Comparison
from regpipe.archive.derive import publish
from regpipe.data.joining.join import extended
from regpipe.stages.serialize import model_entry
from regpipe.study.load import load_study
from support import pipeline, survey, write_study

SECRETS = re.compile(r"zebra|okapi|tapir|ibex|19\d\d-\d\d|5550\d{5}", re.IGNORECASE)
STUDY = """compute:
  ratio: sleep / stress
  standard: z(trait)
  high: band(ratio, 1, 2)
  spread: sd(q1 to q4)
  age: years(born, 2027-01-01)
  older: age >= 60
  richer: band(income, 400)
  doubled: 2 * trait
  peers: group_mean(doubled, clinic) + w
  friend: remark contains "dr okapi" or email == "zebra9@example.org" or has(pets, Tapir) or stress > 8
  reachable: phone is not missing
  unused: phone * 2
exclude:
  Twice: email is repeated
  Flat: spread == 0 and remark not contains okapi
  Slow: seconds > 3 * grand_median(seconds)
variables:
  high: {levels: {1: Low, 2: Middle, 3: High}}
scales:
  trait: {items: q1 to q4, range: [1, 5], reverse: q2}
participants: [sex, richer]
"""


def private_study(folder, model, kind="used"):
    data = survey(120).drop(columns="who").assign(seconds=np.r_[900, 100:219])
    data["email"] = [f"zebra{number}@example.org" for number in [*range(119), 0]]
    data["born"] = pd.date_range("1950-01-01", periods=120, freq="97D")
    data["clinic"] = [f"Ibex {number % 12}" for number in range(120)]
    data["remark"] = [*["none"] * 9, "fine", "A friend of Dr Okapi's", *["fine"] * 109]
    data["pets"] = [*["Cat;Dog", "Dog"] * 59, "Dog;Tapir", "Cat"]
    data["phone"] = np.where(np.arange(120) % 3, 555012000 + np.arange(120), np.nan)
    data.loc[4, "mood"] = np.nan
    panel = data[["email", "sex", "born"]][:119].assign(income=np.arange(119) * 7.5).rename(columns={"email": "mail"})
    body = f"{STUDY}archive: {{data: {kind}}}\nmodels: {{main: {{outcome: mood, {model}}}}}\n"
    write_study(
        folder, body, data.drop(columns=["sex", "born"]), settings="id: email, join: {path: zebra.csv, key: mail}"
    )
    panel[::-1].to_csv(folder / "zebra.csv", index=False)
    return folder


def published(tmp_path, model, kind="used"):
    """Having checked that the published study gives the same numbers, and quotes no secret."""
    original = pipeline(private_study(tmp_path / "study", model, kind))
    target = tmp_path / "published"
    record = publish(
        tmp_path / "study", original.study, {"data/raw/data.csv": extended(original.table, original.joined)}, target
    )
    entries = [model_entry(stages.results) for stages in (pipeline(target), original)]
    assert not list(Comparison(numbers_only=True).differences(*entries))
    files = (
        [target / "config/config.yaml"] if kind == "none" else [file for file in target.rglob("*") if file.is_file()]
    )
    for text in [*(file.read_text("utf-8") for file in files), str(record.rules), str(record.formulas)]:
        assert not SECRETS.search(text)
    return record, load_study(target).study


def test_plain_numbers_are_computed_again_and_a_rules_columns_stay_out(tmp_path):
    record, study = published(tmp_path, "predictors: [high, standard]")
    assert study.compute == {"ratio": "sleep / stress", "standard": "z(trait)", "high": "band(ratio, 1, 2)"}
    columns = ["row", "excluded", "sleep", "stress", "mood", "q1", "q2", "q3", "q4", "sex", "richer"]
    assert record.columns == {"data/raw/data.csv": columns}
    assert record.formulas["spread"] == "sd(q1 to q4)"


def test_what_is_made_of_dates_words_or_ids_is_held_ready_made(tmp_path):
    record, study = published(tmp_path, "predictors: [age, peers, friend, reachable]")
    assert record.ready_made == ["age", "richer", "peers", "friend", "reachable"]
    assert not {"born", "clinic", "remark", "pets", "phone", "w"} & set(record.columns["data/raw/data.csv"])
    assert study.variables["peers"].computed_as == "group_mean(doubled, clinic) + w, where doubled = 2 * trait"


def test_a_row_that_a_model_leaves_out_keeps_no_more_than_it_must(tmp_path):
    record, _ = published(tmp_path, "predictors: standard, exclude: {Stressed: stress > 8}")
    assert record.ready_made == ["standard", "richer"]
    rows = pd.read_csv(tmp_path / "published/data/raw/data.csv")
    assert rows[rows.excluded_from_model_1.notna()].dropna(axis=1, how="all").shape[1] == 2
    assert rows.loc[4, ["q1", "sex", "richer"]].isna().tolist() == [False, True, True]


def test_new_cases_and_a_computed_design_carry_over(tmp_path):
    design = "weights: {column: reachable, kind: frequency}, cluster: high"
    published(tmp_path, f"predictors: [standard, age], predict: data/raw/data.csv, {design}")


def test_a_study_without_its_data_quotes_nobody(tmp_path):
    _, study = published(tmp_path, "predictors: [age, friend]", kind="none")
    assert list(study.compute) == ["age", "richer", "friend"]
    assert study.exclude["Slow"] == "seconds > 3 * grand_median(seconds)"


@pytest.mark.parametrize("kind", ["raw", "none"])
def test_a_joined_file_goes_with_the_main_one(tmp_path, kind):
    folder = private_study(tmp_path / "study", "predictors: age", kind)
    original = pipeline(folder)
    record = publish(
        folder, original.study, {"data/raw/data.csv": extended(original.table, original.joined)}, tmp_path / "published"
    )
    assert pipeline(tmp_path / "published").enter.r2 == original.enter.r2
    assert record.columns.get("zebra.csv") == (["mail", "sex", "born", "income"] if kind == "raw" else None)


def test_a_band_gives_away_no_exact_age_or_income(tmp_path):
    record, _ = published(tmp_path, "predictors: older")
    assert record.columns["data/raw/data.csv"] == ["row", "excluded", "mood", "sex", "richer", "older"]


WORDS = "recode: {Never: 1, Often: 2, Always: 3}"


@pytest.mark.parametrize(
    "keys, model, hidden",
    [
        ("compute: {x: 'who / 100 + w'}", "", "who"),
        ("compute: {x: w, unit: school + 100}", "cluster: unit", "school"),
        (f"compute: {{x: a * w}}\nscales: {{s: {{items: [a, b], range: [1, 3], {WORDS}}}}}", "", "a"),
        ("compute: {m: q1 + 0}\nscales: {x: {items: [m, q3], range: [1, 5], missing_codes: [5]}}", "", "q1"),
        ("compute: {x: w}\nparticipants: gender", "", "remark"),
        ("compute: {x: 'w * (who != 17)'}\nexclude: {Why: '(remark == \"Okapi\") + 0 > 0'}", "", "who"),
    ],
)
@pytest.mark.parametrize("kind", ["used", "none"])
def test_what_stays_out_changes_no_number(tmp_path, keys, model, hidden, kind):
    data = survey().assign(who=np.arange(80), remark=["Okapi", *["fine"] * 79], gender=[*"fm" * 39, "f", "Tapir"])
    data[["a", "b"]] = np.random.default_rng(1).choice(["Never", "Often", "Always"], (80, 2))
    body = f"{keys}\narchive: {{data: {kind}}}\nmodels: {{main: {{outcome: mood, predictors: x, {model}}}}}"
    original = pipeline(write_study(tmp_path / "study", body, data, settings="id: who"))
    record = publish(tmp_path / "study", original.study, {"data/raw/data.csv": original.table}, tmp_path / "published")
    assert pipeline(tmp_path / "published").enter.r2 == pytest.approx(original.enter.r2)
    assert hidden not in record.columns.get("data/raw/data.csv", [])
    study_file = (tmp_path / "published/config/config.yaml").read_text("utf-8")
    assert "17" not in study_file
    assert not SECRETS.search(study_file)
    assert kind == "none" or not SECRETS.search((tmp_path / "published/data/raw/data.csv").read_text("utf-8"))


def test_a_study_without_its_data_keeps_the_id_that_it_joins_by(tmp_path):
    body = "archive: {data: none}\nmodels: {main: {outcome: mood, predictors: sleep_2}}"
    folder = write_study(tmp_path / "study", body, settings="id: who, join: {path: other.csv, suffix: _2}")
    survey(seed=1).to_csv(folder / "other.csv", index=False)
    original = pipeline(folder)
    publish(folder, original.study, {"data/raw/data.csv": extended(original.table, original.joined)}, tmp_path / "new")
    assert pipeline(tmp_path / "new").enter.r2 == original.enter.r2
