"""Exclusion rules with several conditions, and on variables that are made."""

import numpy as np
import pandas as pd
import pytest

from regpipe import StudyError, regress
from regpipe.engine.run import run
from reports import document, prose
from support import MODEL, pipeline, results, survey, write_study

KEYS = {
    "id": "who",
    "missing_codes": ["none given"],
    "compute": {"spread": "sd(q1 to q4)"},
    "scales": {"trait": {"items": "q1 to q4", "range": [1, 5], "reverse": "q2"}},
}


def answers():
    data = survey().replace({"east": "Yorkshire and Humber", "west": "R&D (north or west)"})
    data["check"] = np.resize(["Blue!", "I chose BLUE", "red", None, "green"], 80)
    data["Time (in seconds) and more"] = 100 + 7 * np.arange(80)
    data["pets"] = np.resize(["1,2", "12", "2,3", "3"], 80)
    data["email"] = ["A@x.org", None, "a@x.org", None, "none given", "none given", *(f"{n}@x.org" for n in range(74))]
    data.loc[[10, 11, 12, 13, 14], "who"] = ["P001", "P001", None, None, "P020"]
    data.loc[5, ["q1", "q2", "q3", "q4"]] = 3
    data.loc[6, "stress"] = np.nan
    return data


def excluded(rules, data=None):
    data = answers() if data is None else data
    left = regress(data, "mood", "sleep", exclude=rules, **KEYS).cleaned.cases.rows
    return sorted(set(range(len(data))) - set(left))


def z(values):
    return (values - values.mean()) / values.std()


@pytest.mark.parametrize(
    "rule, in_pandas",
    [
        ("sex == f and stress < 5", lambda d: (d.sex == "f") & (d.stress < 5)),
        ("stress < 2 OR stress > 9 or stress is missing", lambda d: ~d.stress.between(2, 9)),
        ("sex in [f] & (stress < 3 | sleep > 8)", lambda d: (d.sex == "f") & ((d.stress < 3) | (d.sleep > 8))),
        ("(sex == f and q1 > 3) or (q1 < 2)", lambda d: (d.sex == "f") & (d.q1 > 3) | (d.q1 < 2)),
        ("not (stress > 2 and sleep > 5)", lambda d: ~((d.stress > 2) & (d.sleep > 5))),
        ("site == Yorkshire and Humber and sex == m", lambda d: d.site.str.startswith("Y") & (d.sex == "m")),
        ("sex == m and site == R&D (north or west)", lambda d: d.site.str.startswith("R") & (d.sex == "m")),
        ('site == "Yorkshire and Humber" and q1 > 3', lambda d: d.site.str.startswith("Y") & (d.q1 > 3)),
        ("q1 > 2 and Time (in seconds) and more < 200", lambda d: (d.q1 > 2) & (d.index < 15)),
        ("row number < 9 and sex == f", lambda d: (d.index < 8) & (d.sex == "f")),
        ("check not contains blue", lambda d: d.index % 5 > 1),
        ("check contains [RED, green] and check is not missing", lambda d: d.check.isin(["red", "green"])),
        ("who contains p07", lambda d: d.who.str.startswith("P07", na=False)),
        ("who is repeated", lambda d: d.who.duplicated() & d.who.notna()),
        ("email is repeated", lambda d: d.index == 2),
        ("[school, q1, sex] is repeated", lambda d: d.duplicated(["school", "q1", "sex"])),
        ("spread == 0", lambda d: d[["q1", "q2", "q3", "q4"]].nunique(axis=1) == 1),
        ("trait >= 16", lambda d: d.q1 + 6 - d.q2 + d.q3 + d.q4 >= 16),
        ("abs(z(sleep)) > 1.5", lambda d: z(d.sleep).abs() > 1.5),
        ("sum(q1 == 3, q3 == 3) >= 2 or q4 > 4", lambda d: (d.q1 == 3) & (d.q3 == 3) | (d.q4 > 4)),
        ("stress > sleep", lambda d: d.stress > d.sleep),
        ("sex = f and q1 <> 3", lambda d: (d.sex == "f") & (d.q1 != 3)),
        ("Time (in seconds) and more < 3 * 60", lambda d: d.index < 12),
        ("q1 == q3", lambda d: d.q1 == d.q3),
        ("w < grand_median(w) / 2", lambda d: d.w < d.w.median() / 2),
        ("has(pets, 2) and sex == f", lambda d: (d.index % 2 == 0) & (d.sex == "f")),
    ],
)
def test_the_rows_that_go(rule, in_pandas):
    expected = np.flatnonzero(in_pandas(answers())).tolist()
    assert expected
    assert excluded({"Why": rule}) == expected


def test_a_rule_sees_the_rows_that_those_above_it_keep():
    data = answers()
    rest = data[1:][data.sleep[1:] <= 8]
    repeats = rest.index[rest.who.duplicated() & rest.who.notna()]
    rest = rest.drop(repeats)
    far = rest.index[z(rest.sleep) > 1]
    rules = {"First": "row number == 1", "Long": "sleep > 8", "Twice": "who is repeated", "Far": "z(sleep) > 1"}
    found = regress(data, "mood", "sleep", exclude=rules, **KEYS).scored.accounts
    assert [exclusion.count for exclusion in found.exclusions] == [
        1,
        (data.sleep[1:] > 8).sum(),
        len(repeats),
        len(far),
    ]
    assert found.analysed == len(rest) - len(far)


@pytest.mark.parametrize(
    "rule, words",
    [
        ("sex == f and q1 < 2 or q1 > 4", "brackets"),
        ("sleep > 5 and < 7", "names no column"),
        ("sex == f and stres < 3", 'Did you mean "stress"'),
        ("sex == f and stres is missing", "check the name"),
        ("check contains red or green", r"contains \[red, green\]"),
        ("abs(z(slep)) > 3", 'Did you mean "sleep"'),
        ("log(stress - 1) > 2", "has no value in case"),
        ("mean(sleep) > 2", "grand_mean"),
        ("Time (in secs) < 3", "has no column"),
        ("who in [P003-P007]", "List each"),
        ("stress => 3", "holds numbers"),
        ("trait == high", "holds numbers"),
        pytest.param(" or ".join(["q1 > 4"] * 101), "limit of 100", id="long"),
        pytest.param("(" * 60 + "q1 > 4" + ")" * 60, "50 deep", id="deep"),
    ],
)
def test_a_refusal_names_its_fix(rule, words):
    with pytest.raises(StudyError, match=words):
        excluded({"Why": rule})


def test_ids_that_differ_in_case_alone_may_be_one_person_or_two():
    with pytest.raises(StudyError, match=r'"P003" and "p003", in data rows 3 and 31'):
        excluded({"Twice": "who is repeated"}, answers().replace("P031", "p003"))


def test_no_row_need_have_a_computed_number():
    accounts = regress(answers(), "mood", "sleep", exclude={"Why": "spread == 40"}, **KEYS).scored.accounts
    assert accounts.exclusions[0].unmatched == ()


@pytest.mark.parametrize(
    "rule, public",
    [
        ("email == a@x.org and stress < 3", "email == […] and stress < 3"),
        ("not (email contains 11@x or q1 > 4)", "not (email contains […] or q1 > 4)"),
        ("sex == f and q1 == 1", "sex == f and q1 == 1"),
        ("email not contains x.org", "email not contains x.org"),
        ("check == green", "check == […]"),
        ('(check == "green") + 0 > 0', '(check == "[…]") + 0 > 0'),
        ("who contains P01", "who contains […]"),
        ('if(email == "7@x.org", 1, 0) > 0', 'if(email == "[…]", 1, 0) > 0'),
        ("spread == 0 or abs(z(sleep)) > 3", "spread == 0 or abs(z(sleep)) > 3"),
    ],
)
def test_a_rule_is_handed_on_without_whom_it_lists(rule, public):
    exclusion = regress(answers(), "mood", "sleep", exclude={"Of 7@x.org": rule}, **KEYS).scored.accounts.exclusions[0]
    assert exclusion.public_rule == public
    assert (exclusion.public_reason == "Of […]") == ("7@" in rule)


def test_a_second_file_is_held_to_as_much_of_a_rule_as_it_has_columns_for(tmp_path):
    rules = ["A: sleep > 11 or sex is missing", "B: sleep < 6.5 and sex is missing", "C: z(sleep) < -3"]
    body = "exclude:\n" + "".join(f"  {rule}\n" for rule in rules)
    write_study(tmp_path, body + "models: {main: {outcome: mood, predictors: sleep, predict: new.csv}}")
    pd.DataFrame({"sleep": [12, 6, 1, 7]}).to_csv(tmp_path / "new.csv", index=False)
    assert pipeline(tmp_path).new_cases.sample.numbers("sleep").tolist() == [6, 7]


@pytest.mark.parametrize("style", ["%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%Y/%m/%d %I:%M:%S %p GMT+2"])
def test_rules_and_order_read_dates_as_files_have_them(style):
    times = pd.date_range("2024-02-20 00:30", periods=80, freq="6h")[np.random.default_rng(0).permutation(80)]
    data = answers().assign(started=times.strftime(style), place=times.argsort().argsort())
    assert excluded({"Why": "started < 2024-03-01"}, data) == np.flatnonzero(times.month == 2).tolist()
    assert excluded({"Why": "started == 2024-03-02"}, data) == np.flatnonzero(times.day == 2).tolist()
    by_date, by_place = (regress(data, "mood", "sleep", order=name).to_dict() for name in ("started", "place"))
    assert by_date["assumptions"]["durbin_watson"] == by_place["assumptions"]["durbin_watson"]


def test_a_header_may_hold_the_word_contains():
    data = answers().assign(**{"check contains nuts": np.arange(80) % 20})
    assert excluded({"Why": "check contains nuts == 3"}, data) == [3, 23, 43, 63]


def test_an_analysis_of_an_earlier_release_can_be_repeated():
    data = survey().assign(day=np.resize(["13.1.2024", "14.1.2024"], 80))
    keys = {"exclude": {"Why": "day == 2024-01-13"}}
    assert [regress(data, "mood", "sleep", read_as=release, **keys).enter.n for release in (None, "0.3.0")] == [40, 80]


@pytest.mark.parametrize(
    "keys, words",
    [
        ("", "the sum of q1, (6 − q2), and q3, if none was missing"),
        (", min_items: 2, multiply: 2", "6 × mean(q1, 6 − q2, q3"),
    ],
)
def test_a_scale_that_only_a_rule_uses_is_explained(tmp_path, keys, words):
    body = f"exclude: {{Faking: lie > 25}}\nscales: {{lie: {{items: q1 to q3, range: [1, 5], reverse: q2{keys}}}}}\n"
    assert words in prose(document(pipeline(write_study(tmp_path, body + MODEL))))


def test_a_number_stored_in_single_precision_is_not_below_itself():
    data = answers().assign(gpa=np.resize(np.float32([3.3, 3.2, 3.7, 3.8]), 80))
    assert excluded({"Why": "gpa < 3.3 or gpa > 3.7"}, data) == list(range(1, 80, 2))


def test_identify_none_leaves_no_listed_id_in_the_results(tmp_path, workers):
    body = "identify: none\nformats: []\nexclude: {Withdrew: 'who in [P002, P999]'}\n"
    run(write_study(tmp_path, body + MODEL, settings="id: who"), ["results/results.json"], workers=workers)
    (exclusion,) = results(tmp_path)["main"]["sample"]["exclusions"]
    assert exclusion == {"reason": "Withdrew", "rule": "who in […]", "count": 1, "unmatched": ["[…]"]}


def test_a_cluster_is_not_named_even_by_a_plain_number():
    accounts = regress(
        survey(), "mood", "sleep", cluster="school", exclude={"Why": "school in [1, 2, 3]"}
    ).scored.accounts
    assert accounts.exclusions[0].public_rule == "school in […]"
    large = survey().assign(school=np.r_[[1] * 50, 2:32])
    accounts = regress(large, "mood", "sleep", cluster="school", exclude={"Why": "school == 1"}).scored.accounts
    assert accounts.exclusions[0].public_rule == "school == […]"
