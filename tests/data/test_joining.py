import struct

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import regpipe
from regpipe.data.joining.messages import join_summary
from regpipe.errors import StudyError
from reports import assert_well_formed, document, prose
from support import pipeline, problems, refusal, survey, write_study

MODEL = "models:\n  main:\n    outcome: mood\n    predictors: [sleep, age]\n"


def panel(n=80):
    """In another order, without the first ten people, and with five others."""
    rng = np.random.default_rng(3)
    people = pd.DataFrame({"who": [f"P{i:03}" for i in range(11, n + 6)]})
    return people.assign(age=rng.uniform(18, 80, len(people)).round(3)).sample(frac=1, random_state=1)


def study(folder, other=None, *, main=None, join="", settings="", body=MODEL, name="panel.csv"):
    write_study(folder, body, main, settings=f"id: who, join: {{path: data/raw/{name}, {join}}}, {settings}")
    other = panel() if other is None else other
    content = other.to_csv(index=False) if isinstance(other, pd.DataFrame) else other
    (folder / "data/raw" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def partners(folder, ours, theirs, **keys):
    """The other file's row, from 1, for each row of the main file, and the record of the join."""
    main = pd.DataFrame({"who": ours, "mood": 1})
    other = pd.DataFrame({"who": theirs, "age": range(1, len(theirs) + 1)})
    joined = pipeline(study(folder, other, main=main, body=MODEL.replace("sleep, ", ""), **keys)).joined
    return [row + 1 for row in joined.columns[0].source.rows.tolist()], joined.joins[0]


def test_a_joined_model_is_that_of_the_merged_data(tmp_path):
    run = pipeline(study(tmp_path))
    expected = smf.ols("mood ~ sleep + age", survey().merge(panel(), on="who", how="left")).fit()
    assert run.enter.coefficients["age"].b == pytest.approx(expected.params["age"])
    assert run.sample.cases.rows.tolist() == list(range(10, 80))
    reading = run.cleaned.reading
    assert (reading.rows, reading.columns) == survey().shape
    assert join_summary(*reading.joins) == "Joined panel.csv: 70 of 80 rows matched; 5 of its 75 rows went unused."


@pytest.mark.parametrize("repeated", ["first", "last"])
def test_several_columns_match_as_in_pandas(repeated):
    rng = np.random.default_rng(0)
    main = survey(200)
    other = pd.DataFrame({"place": rng.choice(["east", "west"], 60), "school": rng.integers(1, 30, 60).astype(float)})
    other["size"] = rng.normal(size=60)
    join = {"data": other, "on": ["site", "school"], "key": ["place", "school"], "repeated": repeated}
    scored = regpipe.regress(main, "mood", ["size"], join=join).scored_table()
    kept = other.drop_duplicates(["place", "school"], keep=repeated).rename(columns={"place": "site"})
    assert scored["size"].to_dict() == main.merge(kept, how="left")["size"].dropna().to_dict()


def test_left_over_keys_match_despite_case_spaces_and_zeros(tmp_path):
    ours = ["12", "ab 1", "007", "007", "É\xa01", "x"]
    rows, join = partners(tmp_path, ours, ["7", "AB1", "12.0", "é1", "y"])
    assert rows == [3, 2, 1, 1, 4, 0]
    assert (join.matched, join.loosely_matched, join.unmatched, join.unused) == (5, 4, 1, 1)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (["k", "ab1", "Ab1"], ["k", "AB1"], [1, 0, 0]),
        (["k", "ab1"], ["k", "AB1", "Ab1"], [1, 0]),
        (["ab1", "Ab1"], ["ab1", "AB1"], [1, 0]),
        (["a1", "A1"], ["A1", "a1"], [2, 1]),
    ],
)
def test_a_doubtful_likeness_is_no_match(tmp_path, ours, theirs, expected):
    assert partners(tmp_path, ours, theirs)[0] == expected


def test_gaps_match_nothing_and_are_no_repeats(tmp_path):
    gaps = ["", "NA", "n/a", "-9", "Refused"]
    rows, join = partners(tmp_path, [*gaps, "P1"], ["P1", *gaps, *gaps], settings="missing_codes: [-9, refused]")
    assert rows == [0, 0, 0, 0, 0, 1]
    assert join.unused == 10


def test_namibia_and_person_99_are_keys(tmp_path):
    assert partners(tmp_path, ["DE", "NA", "FR"], ["NA", "FR", "DE"])[0] == [3, 1, 2]
    assert partners(tmp_path, [99, 100, 999], [999, 100, 99], settings="missing_codes: [99, 999]")[0] == [3, 2, 0]


def test_previews_in_the_other_file_are_left_out(tmp_path):
    other = pd.concat([panel()[:1].assign(age=5, Status="Survey Preview"), panel().assign(Status="IP Address")])
    run = pipeline(study(tmp_path, other))
    assert run.sample.numbers("age").min() >= 18
    assert (run.joined.joins[0].test_responses, run.scored.accounts.excluded) == (1, 0)
    assert "same key in several rows" in refusal(study(tmp_path, other, settings="test_responses: keep"))
    assert "marks 75 of its 75 rows" in refusal(study(tmp_path, panel().assign(Status="Survey Preview")))


def test_a_joined_status_is_not_taken_for_the_main_files(tmp_path):
    main = survey().assign(StartDate="2024-01-01", EndDate="2024-01-02")
    other = panel().assign(Status=1)[["who", "Status", "age"]]
    assert pipeline(study(tmp_path, other, main=main)).scored.accounts.excluded == 0


def test_each_file_has_its_own_decimal_mark(tmp_path):
    other = panel().assign(height=1.5)
    run = pipeline(study(tmp_path, other.to_csv(index=False, sep=";", decimal=",", float_format="%.4g")))
    assert run.sample.numbers("age").max() < 80
    ones = (
        panel().assign(age=np.linspace(1.001, 1.075, 75)).to_csv(index=False, sep=";", decimal=",", float_format="%.3f")
    )
    assert pipeline(study(tmp_path, ones)).sample.numbers("age").max() < 2
    message = refusal(study(tmp_path, ones.replace(";", "\t")))
    assert message.startswith('In "panel.csv": ')
    assert "under its join, as decimal" in message


def test_an_spss_file_brings_its_labels_missing_values_and_weight(tmp_path):
    other = panel().sort_values("who")[["age", "who"]]
    other.iloc[0, 0] = 999
    file = tmp_path / "panel.sav"
    pyreadstat.write_sav(other, file, column_labels=["Age", "Who"], missing_ranges={"age": [999]})
    keys = {"name": file.name, "join": "suffix: _post", "body": MODEL.replace("age", "age_post")}
    run = pipeline(study(tmp_path, file.read_bytes(), **keys))
    assert (len(run.sample), run.cleaned.measures["age_post"].label) == (69, "Age (post)")
    weighted = file.read_bytes()[:76] + struct.pack("<i", 1) + file.read_bytes()[80:]
    assert '"panel.sav" was saved with WEIGHT BY age' in refusal(study(tmp_path, weighted, **keys))


def test_a_header_of_both_files_is_refused_only_where_it_is_used(tmp_path):
    assert len(pipeline(study(tmp_path, panel().assign(stress=1))).sample) == 70
    assert refusal(study(tmp_path, panel().assign(sleep=1))).startswith(
        '"sleep" is a column of "data.csv" and "panel.csv". Add a suffix to the join of "panel.csv"'
    )


def test_a_later_join_matches_on_a_declared_name_and_an_earlier_joins_column():
    people = panel().assign(town=np.arange(75) % 5, job=pd.Categorical(["b", "a", "c"] * 25, ["c", "b", "a"]))
    towns = pd.DataFrame({"town": range(5), "size": [3.0, 1, 4, 1, 5]})
    joins = [people, {"data": towns, "on": "place"}]
    variables = {"person": {"column": "who"}, "place": {"column": "town"}}
    model = regpipe.regress(survey(), "mood", ["size", "job"], id="person", variables=variables, join=joins)
    assert model.scored_table()["size"].tolist() == survey().merge(people).merge(towns)["size"].tolist()
    assert model.sample.categorical("job").levels == ("c", "b", "a")
    assert model.compare(["job"]).f_change == pytest.approx(model.enter.coefficients["size"].t ** 2)


def test_the_library_joins_a_file(tmp_path):
    panel().to_csv(tmp_path / "panel.csv", index=False)
    assert regpipe.regress(survey(), "mood", ["age"], id="who", join={"path": tmp_path / "panel.csv"}).enter.n == 70
    with pytest.raises(StudyError, match="Set id under data, or on under the join"):
        regpipe.regress(survey(), "mood", ["age"], join=panel())
    with pytest.raises(StudyError, match="either a DataFrame or a file"):
        regpipe.regress(survey(), "mood", ["age"], join={"key": "who"})


@pytest.mark.parametrize(
    ("other", "join", "said"),
    [
        ("who,age\nP001,1\nP002,2\nP001,3\n", "", '"P001" in data rows 1 and 3. A join takes one row'),
        ("who,age\n1,1\n2,2\n", "", '"P003" in "who", but "panel.csv" has keys such as "1" and "2" in "who"'),
        ("whom,age\nP001,1\n", "", 'no column "who" to match by. Name it under key. Did you mean "whom"?'),
        ("who,who,age\nP001,P002,1\n", "", "key: column 1"),
        ("who,age\nP001,1\n", "key: [who, age]", "as many columns under on as under key"),
        ("who,age\nP001,1\n", "on: whom", '"data.csv" has no column "whom"'),
        ("who,age\nP001,1\n", "delimiter: abc", "delimiter must be one character"),
    ],
)
def test_a_join_that_cannot_be_made_is_refused_on_its_line(tmp_path, other, join, said):
    (problem,) = problems(study(tmp_path, other, join=join))
    assert said in problem.message
    assert (problem.where, problem.line) == (("data", "join", 0), 1)


def test_a_joined_value_is_named_by_its_place_in_its_own_file(tmp_path):
    other = panel().sort_values("who").astype(str)
    other.iloc[2, 1] = "ask me"
    assert '"ask me" in data row 3 of "panel.csv"' in refusal(study(tmp_path, other))
    body = MODEL + "variables: {age: {missing_codes: [cell R3C2 of panel.csv]}}"
    assert len(pipeline(study(tmp_path, other, body=body)).sample) == 69


def test_the_report_accounts_for_the_rows_of_both_files(tmp_path):
    people = panel().assign(Status="IP Address").replace({"P020": "p020"})
    other = pd.concat([people, people[:2], people[:1].assign(Status="Survey Preview")])
    body = MODEL + "exclude: {Pilot: who == P030}"
    report = document(pipeline(study(tmp_path, other, join="repeated: first", body=body)), full=True)
    assert_well_formed(report)
    assert (
        "The data file held 80 rows. Variables from panel.csv (78 rows) were added by matching on who. A match was "
        "found for 70 rows of the data file, and those variables were missing for the other 10. In 1 of the matches, "
        "the identifiers differed in letter case, spaces, or leading zeros. Previews, tests, and spam in panel.csv "
        "(1 row) were left out. Where an identifier was repeated in panel.csv, only its first row was kept, which "
        "left out 2 rows. There was no match for 5 of the remaining rows of panel.csv, and they were not used. "
        "Of the data file’s rows, 1 was excluded"
    ) in prose(report)
    assert "80 data rows and 12 columns" in prose(report)
    assert "78 data rows and 3 columns" in prose(report)


def predicting(folder, cases, other=None, body=MODEL):
    study(folder, other, body=body.replace("age]\n", "age]\n    predict: new.csv\n"))
    cases.to_csv(folder / "new.csv", index=False)
    return folder


def test_a_second_file_is_joined_unless_it_has_the_columns(tmp_path):
    cases = pd.DataFrame({"who": ["P012", "P085", "P999"], "sleep": 7, "stress": 2})
    other = panel().assign(stress=1)
    ages = other.set_index("who").age
    joined = pipeline(predicting(tmp_path, cases, other)).new_cases.sample
    assert joined.numbers("age").tolist() == [ages["P012"], ages["P085"]]
    own = pipeline(predicting(tmp_path, cases.assign(age=[20, 30, 40]), other)).new_cases.sample
    assert own.numbers("age").tolist() == [20, 30, 40]


def test_a_second_file_is_told_why_it_lacks_a_joined_column(tmp_path):
    strangers = pd.DataFrame({"who": ["X1", "X2"], "sleep": 7})
    assert "no key in common" in refusal(predicting(tmp_path, strangers))
    assert 'no "who" to match by' in refusal(predicting(tmp_path, strangers.rename(columns={"who": "name"})))
    assert 'its own "job"' in refusal(predicting(tmp_path, strangers.assign(job=1), panel().assign(job=1)))


def test_a_rule_on_a_joined_column_is_idle_for_strangers(tmp_path):
    body = "exclude: {No consent: consent != 1}\nmodels: {main: {outcome: mood, predictors: [sleep], predict: new.csv}}"
    folder = predicting(tmp_path, pd.DataFrame({"who": ["X1", "X2"], "sleep": 7}), panel().assign(consent=1), body)
    assert len(pipeline(folder).new_cases.sample) == 2


def test_the_data_file_named_again_is_joined_again(tmp_path):
    run = pipeline(study(tmp_path, body=MODEL + "    validation: {data: data/raw/data.csv}"))
    assert run.second_sample.sample.numbers("age").tolist() == run.sample.numbers("age").tolist()


def test_a_suffix_does_not_hide_an_interleaved_scale(tmp_path):
    other = panel().assign(a1=1, b1=2, a2=3)
    body = MODEL.replace("age", "s") + "scales: {s: {items: a1_post to a2_post, range: [1, 5]}}"
    assert 'takes in "b1"' in refusal(study(tmp_path, other, join="suffix: _post", body=body))


def test_a_joined_header_does_not_win_over_a_questions_code(tmp_path):
    main = survey().rename(columns={"stress": "Q1. How stressed are you?"})
    folder = study(tmp_path, panel().rename(columns={"age": "Q1"}), main=main, body=MODEL.replace("age", "Q1"))
    assert "suffix" in refusal(folder)


def test_a_join_may_be_just_a_path(tmp_path):
    folder = write_study(tmp_path, MODEL, settings="id: who, join: panel.csv")
    panel().to_csv(folder / "panel.csv", index=False)
    assert pipeline(folder).enter.n == 70
