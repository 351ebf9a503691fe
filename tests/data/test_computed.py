"""Computed variables, against pandas and against values worked by hand."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from regpipe import StudyError, regress
from regpipe.data.cleaning.clean import clean
from regpipe.data.readers import finish
from regpipe.data.readers.frames import frame_table
from regpipe.data.sample.variables import Categorical
from regpipe.report.assemble import console_text
from regpipe.report.sections import Options, write_section
from regpipe.study.load import validate
from reports import document, prose
from support import ROOT, pipeline, problems, survey, write_study

NAN = np.nan
TRAIT = {"items": "q1 to q4", "range": [1, 5], "reverse": "q2"}


def computed(expression, columns, *, data=None, compute=None, model=None, **keys):
    """Its value in each row that is left."""
    frame = pd.DataFrame(columns)
    frame["y"] = np.sin(np.arange(len(frame)))
    keys |= {"data": {"path": "", **(data or {})}, "compute": {"new": expression, **(compute or {})}}
    study = validate(keys | {"models": {"m": {"outcome": "y", "predictors": "new", **(model or {})}}})
    variable = clean(finish(frame_table(frame), "data", study.data), study, "m").variables["new"]
    if isinstance(variable, Categorical):
        return [variable.levels[code] if code >= 0 else None for code in variable.codes]
    return variable.values.tolist()


def same(expected):
    return approx(list(expected), nan_ok=True)


@pytest.fixture(scope="module")
def gappy():
    data = survey(60)
    numeric = ["sleep", "stress", "q1", "q2", "q3", "q4"]
    data[numeric] = data[numeric].mask(np.random.default_rng(5).random((60, 6)) < 0.15)
    return data


def items(data):
    return data[["q1", "q2", "q3", "q4"]]


@pytest.mark.parametrize(
    "expression, in_pandas",
    [
        ("-sleep^2 / (stress + 1) - 2 * w", lambda d: -(d.sleep**2) / (d.stress + 1) - 2 * d.w),
        ("log(sleep) + log10(w) * exp(-w)", lambda d: np.log(d.sleep) + np.log10(d.w) * np.exp(-d.w)),
        ("sqrt(abs(sleep - 7))", lambda d: (d.sleep - 7).abs() ** 0.5),
        ("floor(sleep) - ceiling(w)", lambda d: np.floor(d.sleep) - np.ceil(d.w)),
        ("sleep^0 + 1^stress", lambda d: 2 + 0 * d.sleep * d.stress),
        ("sleep > 7 and not stress <= 4", lambda d: ((d.sleep > 7) & (d.stress > 4)) + 0 * d.sleep * d.stress),
        ("q1 == 3 or q2 not in [1, 2]", lambda d: ((d.q1 == 3) | (d.q2 > 2)) + 0 * d.q1 * d.q2),
        ("q1 != q2", lambda d: (d.q1 != d.q2) + 0 * d.q1 * d.q2),
        ("if(q1 > 3, sleep, w)", lambda d: d.sleep.where(d.q1 > 3, d.w) + 0 * d.q1),
        ("if(w > 2, missing, w)", lambda d: d.w.mask(d.w > 2)),
        ("first(q1, q2, 0)", lambda d: d.q1.fillna(d.q2).fillna(0)),
        ("mean(q1 to q4)", lambda d: items(d).mean(axis=1, skipna=False)),
        ("mean(q1 to q4, at_least = 3)", lambda d: items(d).mean(axis=1).where(items(d).count(axis=1) >= 3)),
        ("sum(q1 to q4, at_least = 1)", lambda d: items(d).sum(axis=1, min_count=1)),
        ("min(q1 to q4) - max(q1 to q4)", lambda d: -np.ptp(items(d).to_numpy(), axis=1)),
        ("sd(q1 to q4, at_least = 2)", lambda d: items(d).std(axis=1)),
        ("count_missing(q1 to q4, site)", lambda d: items(d).isna().sum(axis=1)),
        ("sleep is missing", lambda d: d.sleep.isna().astype(int)),
        ("band(stress, 3, 8)", lambda d: pd.cut(d.stress, [0, 3, 8, 99], right=False, labels=False) + 1),
        ("z(sleep)", lambda d: (d.sleep - d.sleep.mean()) / d.sleep.std()),
        ("w - grand_mean(sleep) / grand_median(stress)", lambda d: d.w - d.sleep.mean() / d.stress.median()),
        ("group_mean(sleep, site)", lambda d: d.groupby("site").sleep.transform("mean")),
        ("group_mean(w, q1)", lambda d: d.groupby("q1").w.transform("mean")),
        ('(site == "North") + (sex != f)', lambda d: (d.site == "north").astype(int) + (d.sex != "f")),
    ],
)
def test_against_pandas(gappy, expression, in_pandas):
    assert computed(expression, gappy) == same(in_pandas(gappy))


@pytest.mark.parametrize(
    "expression, columns, expected",
    [
        ("band(kg / (cm / 100)^2, 25)", {"kg": [64, 63.9], "cm": [160, 160]}, [2, 1]),
        ("a - b >= 0.2", {"a": [0.3, 70.3, 0.29], "b": [0.1, 70.1, 0.1]}, [1, 1, 0]),
        ("a + b - 0.3 == 0", {"a": [0.1, 0.1], "b": [0.2, 0.21]}, [1, 0]),
        ("sd(a, b, a) == 0", {"a": [0.1, 0.1], "b": [0.1, 0.2]}, [1, 0]),
        ("band(a, 3.3) + 10 * (first(a, 0) == 3.7)", {"a": np.float32([3.2, 3.3, 3.7])}, [1, 2, 12]),
        ("a + if(a, 10, 0)", {"a": [True, False]}, [11, 0]),
        ("a < b", {"a": ["13.1.2024", "2.3.2024", None], "b": ["2024-02-01"] * 3}, [1, 0, NAN]),
        ("round(a)", {"a": [0.5, 2.5, -2.5, 2.4]}, [1, 3, -3, 2]),
        ("round(a, 2) + round(b, -1)", {"a": [1.005, 2.675], "b": [15, 14]}, [21.01, 12.68]),
        ("if(a > 0, log(a), 0)", {"a": [0, 1, NAN]}, [0, 0, NAN]),
        ("first(a, 1 / b)", {"a": [3, NAN], "b": [0, 4]}, [3, 0.25]),
        ("`Score after` - `Score before`", {"Score after": [5, 7], "Score before": [1, 2]}, [4, 5]),
        ("Score after", {"Score after": [5, 7]}, [5, 7]),
        ("has(a, 2)", {"a": ["1,2", "12", "2", "1, 2,3", "21,3", None]}, [1, 0, 1, 1, 0, NAN]),
        ("has(a, 10)", {"a": ["1,10", "1,100", "10"]}, [1, 0, 1]),
        ("has(a, cat)", {"a": ["Dog;Cat", "Big cat;Dog", "CAT"]}, [1, 0, 1]),
        ('has(a, "Cats, big")', {"a": ["Dogs, Cats, big", "Cats, small"]}, [1, 0]),
        ("has(a, cat)", {"a": ["dog cat", "dog", "cat", "wild_cat dog"]}, [1, 0, 1, 0]),
        ("a contains blue", {"a": ["I chose BLUE", "red", None]}, [1, 0, NAN]),
        ("a == b", {"a": ["Yes", "no", None], "b": ["yes", "yes", "no"]}, [1, 0, NAN]),
        ('if(a < 30, "Young", "Old")', {"a": [20, 30, NAN]}, ["Young", "Old", None]),
        ("first(a, b)", {"a": ["Yes", None, None], "b": ["No", "No", None]}, ["Yes", "No", None]),
        ("days(a, b)", {"a": ["2024-02-28", "2024-03-01 18:00"], "b": ["2024-03-01", "2024-03-01"]}, [2, -0.75]),
        ("floor(years(a, 2024-06-15))", {"a": ["15.6.2000", "16.6.2000", "NA"]}, [24, 23, NAN]),
        ("a < 2024-03-01", {"a": ["2024-02-29 23:59", "2024-03-01", None]}, [1, 0, NAN]),
        ("group_mean(a, g)", {"a": [1, 3, NAN, 7], "g": ["7a", "7A", "7a", None]}, [2, 2, 2, NAN]),
    ],
)
def test_by_hand(expression, columns, expected):
    assert computed(expression, columns) == same(expected)


def test_inputs_are_cleaned_first_and_the_files_codes_spare_the_result():
    columns = {"a": [100, -9, 3, "ten", 500], "b": [1, 1, 12, 1, 1]}
    variables = {"a": {"replace": {"ten": 10}, "range": [0, 100]}}
    data = {"missing_codes": [-9, 99], "out_of_range": "missing"}
    assert computed("a - b", columns, variables=variables, data=data) == same([99, NAN, -9, 9, NAN])
    variables["new"] = {"missing_codes": [9]}
    assert computed("a - b", columns, variables=variables, data=data) == same([99, NAN, -9, NAN, NAN])


def test_a_date_may_be_a_missing_code_or_be_corrected():
    columns = {"a": ["1900-01-01", "3/1/2024", "soon"]}
    variables = {"a": {"missing_codes": ["1900-01-01"], "replace": {"soon": "5/1/2024"}, "dates": "dmy"}}
    assert computed("days(2024-01-01, a)", columns, variables=variables) == same([NAN, 2, 4])


def test_an_id_is_no_missing_code():
    data = {"id": "who", "missing_codes": [99]}
    assert computed("(who > 2) + (who == 1)", {"who": [1, 2, 99]}, data=data) == [1, 0, 1]


def test_an_item_is_read_as_its_scale_reads_it_but_not_reversed():
    columns = {"a": ["Low", "High", "Skip"], "b": ["Low", "Low", "Low"]}
    scale = {"items": ["a", "b"], "range": [1, 3], "reverse": "a", "recode": {"Low": 1, "High": 3, "Skip": None}}
    assert computed("10 * a + s", columns, scales={"s": scale}) == same([14, 32, NAN])


def test_scales_and_computed_variables_use_each_other_in_any_order():
    columns = {"a1": [1, NAN], "b1": [NAN, 4], "a2": [2, NAN], "b2": [NAN, 5]}
    compute = {"m1": "first(a1, b1)", "m2": "first(a2, b2)"}
    scales = {"s": {"items": "m1 to m2", "range": [1, 5], "reverse": "m2"}}
    assert computed("s * 10 + m2", columns, compute=compute, scales=scales) == [52, 55]


def test_merged_branches_keep_their_labels():
    columns = {"a": [1, 2, NAN], "b": [NAN, NAN, 2]}
    variables = {name: {"levels": {1: "No", 2: "Yes"}} for name in "ab"}
    assert computed("first(a, b)", columns, variables=variables) == ["No", "Yes", "Yes"]
    variables["b"] = {"levels": {1: "Yes", 2: "No"}}
    with pytest.raises(StudyError, match="same codes"):
        computed("first(a, b)", columns, variables=variables)


def test_z_and_group_means_are_over_the_rows_that_the_study_keeps():
    columns = {"a": [1, 2, 3, 1000], "g": [1, 1, 1, 1]}
    rules = {"exclude": {"Huge": "a > 100"}, "model": {"exclude": {"Small": "a < 2"}}}
    assert computed("z(a)", columns, **rules) == same([0, 1])
    assert computed("group_mean(a, g)", columns, **rules) == same([2, 2])


def test_frequency_weights_count_in_a_z_score(gappy):
    data = gappy.assign(n=np.arange(60) % 3)
    expression = "z(sleep) + grand_median(w) + group_mean(stress, site)"
    counted = computed(expression, data, model={"weights": {"column": "n", "kind": "frequency"}})
    assert np.repeat(counted, data.n[data.n > 0]) == same(computed(expression, data.loc[data.index.repeat(data.n)]))


def test_a_row_that_is_excluded_is_not_refused():
    assert computed("1 / a", {"a": [0, 2, 4]}, model={"exclude": {"None": "a == 0"}}) == [0.5, 0.25]


@pytest.mark.parametrize(
    "expression, columns, words",
    [
        ("log(a)", {"a": [1, 0, -1]}, r"log\(a\) has no value in data row 2 and 1 more, where it meets log\(0\)"),
        ("2 * sqrt(a)", {"a": [1, -4]}, r"sqrt\(a\) has no value in data row 2,"),
        ("a / (a - 2)", {"a": [1, 2]}, "row 2, where it meets 2 / 0"),
        ("a / a", {"a": [1, 0]}, "divided by zero"),
        ("a^0.5", {"a": [1, -1]}, "fractional power"),
        ("exp(a)", {"a": [1, 1000]}, "too large"),
        ("sum(a, a)", {"a": [1, 1e308]}, "too large"),
        ("z(a)", {"a": [0.1, 0.1, 0.1]}, "the same in every row"),
        ("if(a, 5, 6)", {"a": [1, 2]}, "A test is 1 or 0"),
        ("agee + 1", {"age": [1, 2]}, 'Did you mean "age"'),
        ("pre-test * 2", {"pre-test": [1, 2]}, "`pre-test`"),
        ('"a" + 1', {"a": [1, 2]}, "backticks, not quotes"),
        ("a + 1", {"a": ["1", "two"]}, "should hold numbers"),
        ("a - b", {"a": ["2024-01-01", "2024-01-02"], "b": [1, 2]}, r"days\("),
        ("a + 1", {"a": [*range(20, 60), -99]}, "missing_codes"),
        ("count_missing(a)", {"a": [*range(20, 60), -99]}, "missing_codes"),
        ("a == NA", {"a": [1, 2]}, "is missing"),
        ("a == other", {"a": ["x", "y"]}, "neither a column nor an answer"),
        ('a == "Femal"', {"a": ["Female", "Male"]}, 'Did you mean "Female"'),
        ('a == "F"', {"a": ["F", "M", "NA"]}, "an answer or a gap"),
        ("has(a, 2)", {"a": [1.2, 2, 1]}, "no list of ticks"),
        ("has(a, Cat)", {"a": ["1,2", "3"]}, "Nobody ticked"),
        ("has(a, Cat)", {"a": ["Cats,Dogs", "Fish"]}, '"cats"'),
        ("has(a, Cat)", {"a": ["Cat / Dog", "Cat"]}, "one option or several"),
        ("days(a, 2024-01-01)", {"a": ["2023-01-01", "2023-02-30"]}, '"2023-02-30" in data row 2'),
        ("years(a, 2024-01-01)", {"a": [1990, 1991]}, "Subtract plain numbers"),
        ("years(2024-01-01, a)", {"a": ["1990-01-01", "1991-01-01"]}, "earlier date comes first"),
        ("group_mean(a, g)", {"a": [1, 2], "g": [1, 2]}, "each row's own value"),
        ("mean(a, a, at_least = 3)", {"a": [1, 2]}, "Lower it"),
        ("new + 1", {"a": [1, 2]}, "new name"),
        ("a", {"a": [1, 2], "new": [1, 2]}, "already a column"),
    ],
)
def test_a_refusal_names_its_cause(expression, columns, words):
    with pytest.raises(StudyError, match=words):
        computed(expression, columns)


def test_each_fault_has_its_line_once(tmp_path):
    compute = ["a: b + 1", "b: s * 2", "c: slep + 1", "d: c + 1", "e: log(stress - 1)", "f: e * 2"]
    body = "compute:\n" + "".join(f"  {line}\n" for line in compute)
    body += "scales: {s: {items: [q1, a], range: [1, 5]}}\nmodels: {main: {outcome: mood, predictors: [a, d, f]}}"
    found = problems(write_study(tmp_path, body))
    assert [problem.line for problem in found] == [3, 5, 7]
    assert '"a" cannot be computed, as it needs "b", which needs "s", which needs "a".' in found[0].message


def test_a_long_chain_needs_no_deep_recursion():
    compute = {f"step{number}": f"step{number + 1} + 1" for number in range(600)} | {"step600": "a"}
    assert computed("step0", {"a": [1, 2]}, compute=compute) == [601, 602]


def test_a_computed_variable_serves_in_every_key():
    data = survey()
    compute = {
        "y": "mood * 2",
        "older": "stress > 5",
        "pair": "school + 100 * (sex == f)",
        "wt": "1 / w",
        "t": "-sleep",
    }
    made = data.assign(y=data.mood * 2, older=(data.stress > 5) * 1, wt=1 / data.w, t=-data.sleep)
    made["pair"] = data.school + 100 * (data.sex == "f")
    keys = {"by": "older", "cluster": "pair", "order": "t", "weights": {"column": "wt", "kind": "precision"}}
    found, expected = (
        regress(frame, "log(y)", "t*w", **keys, **more) for frame, more in [(data, {"compute": compute}), (made, {})]
    )
    assert found.coefficient_table().se.tolist() == approx(expected.coefficient_table().se.tolist())
    assert found.groups.results["1"].enter.r2 == approx(expected.groups.results["1"].enter.r2)


def test_a_scale_behind_a_predictor_has_its_reliability_checked():
    found = regress(
        survey(), "mood", "standard", compute={"standard": "z(trait)"}, scales={"trait": TRAIT | {"reverse": []}}
    )
    assert found.results.checks["reliability"].findings["wrongly_keyed"] == ["trait"]


def test_a_total_row_is_found_in_the_inputs():
    data = survey()
    data.loc[80, ["sleep", "stress", "mood"]] = data[["sleep", "stress", "mood"]].sum()
    with pytest.raises(StudyError, match="row of totals"):
        regress(data, "y", "x", compute={"y": "log(mood)", "x": "sleep / stress"})


def test_a_total_row_does_not_sway_a_cut_off():
    data = survey()
    data.loc[80, ["who", "sleep"]] = "Total", data.sleep.sum()
    with pytest.raises(StudyError, match="row of totals"):
        regress(data, "mood", "sleep", exclude={"Far": "abs(z(sleep)) > 2"})
    rules = {"Totals": "row number in [81]", "Far": "abs(z(sleep)) > 2"}
    sleep = survey().sleep
    assert (
        regress(data, "mood", "sleep", exclude=rules).enter.n == ((sleep - sleep.mean()).abs() <= 2 * sleep.std()).sum()
    )


def predicted(folder, compute, new_cases):
    write_study(
        folder, f"compute: {{x: '{compute}'}}\nmodels: {{main: {{outcome: mood, predictors: x, predict: new.csv}}}}"
    )
    (folder / "new.csv").write_text(new_cases)
    return pipeline(folder).new_cases.sample.numbers("x").tolist()


def test_new_cases_are_standardised_as_the_first_were(tmp_path):
    sleep = survey().sleep
    assert predicted(tmp_path, "z(sleep)", "sleep\n5\n9\n") == same((np.array([5, 9]) - sleep.mean()) / sleep.std())
    assert predicted(tmp_path, "sex == f", "sex\nm\n") == [0]


def test_the_studys_own_rows_are_predicted_from_the_values_that_were_fitted(tmp_path):
    keys = "weights: {column: stress, kind: frequency}, predict: data/raw/data.csv"
    body = f"compute: {{x: 'group_mean(sleep, site)'}}\nmodels: {{main: {{outcome: mood, predictors: x, {keys}}}}}"
    found = pipeline(write_study(tmp_path, body))
    assert found.new_cases.sample.numbers("x") == approx(found.scored.eligible.numbers("x"))


def test_new_cases_may_give_the_computed_variable_and_must_give_a_group_mean(tmp_path):
    assert predicted(tmp_path, "group_mean(sleep, school)", "x\n6.5\n") == [6.5]
    with pytest.raises(StudyError, match='a column named "x"'):
        predicted(tmp_path, "group_mean(sleep, school)", "sleep,school\n5,1\n")


def test_a_mean_that_two_variables_share_withholds_its_name_in_both():
    compute = {name: f'{name[:-1]} - grand_mean(who == "P007")' for name in ("sleep2", "stress2")}
    made = regress(survey(), "mood", list(compute), compute=compute).cleaned.computations
    assert [computation.withheld for computation in made.values()] == [("P007",)] * 2


def test_an_expression_does_not_hide_what_cleaning_did_to_a_predictor():
    data = survey().replace({"site": {"east": "East"}})
    data.loc[:9, "site"] = "east"
    found = regress(data, "mood", ["site", "x"], compute={"x": "sleep * (site == north)"})
    assert found.cleaned.changes["site"].merged == {"East": ["east"]}


def test_two_columns_of_many_words_can_be_merged():
    days = pd.date_range("1990-01-01", periods=300).astype(str)
    columns = {"a": days.where(days.str.endswith("1")), "b": days}
    assert computed(
        "days(1990-01-01, born)", columns, compute={"born": "first(a, b)"}, exclude={"Why": "born is missing"}
    ) == list(range(300))


def test_a_span_of_short_names_takes_each_with_its_keys():
    columns = {"Question A": [1, 2], "Question B": [3, 9], "Question C": [5, 5]}
    variables = {name: {"column": f"Question {name.upper()}"} for name in "abc"}
    variables["b"]["missing_codes"] = [9]
    assert computed("sum(a to c)", columns, variables=variables) == same([9, NAN])
    scales = {"s": {"items": "a to c", "range": [1, 5], "reverse": "Question C"}}
    assert computed("s", columns, variables=variables, scales=scales) == same([5, NAN])


def test_intervals_and_periods_are_words():
    found = computed("a", {"a": pd.cut([10, 30, NAN], [0, 20, 40])})
    assert found == ["(0, 20]", "(20, 40]", None]
    assert computed("a", {"a": pd.period_range("2024Q1", periods=2, freq="Q")}) == ["2024Q1", "2024Q2"]


def test_the_console_warns_of_a_test_that_tells_nobody_apart():
    data = survey().assign(box=np.resize(["Y", None], 80), born=pd.date_range("1990-01-01", periods=80, freq="90D"))
    compute = {"ticked": "box == Y", "x": "sleep + (site contains nrth)", "age": "floor(years(born, 2024-01-01))"}
    compute["rare"] = 'if(sleep > 9.2, "Long sleeper", "Other")'
    found = regress(data, "mood", ["x", "age"], compute=compute, participants=["ticked", "rare"])
    report = prose(document(found))
    said = "".join(console_text([write_section(ROOT, "main", {"main": found.results}, Options(False, True, 1))]))
    assert "ticked is the same wherever" in said
    assert "for x tests for an answer that nobody gave" in said
    assert "age is the same" not in said
    assert "the number of whole years from born to 2024-01-01" in report
    assert found.participants["rare"].counts["Long sleeper"] < 5
    assert found.participants["rare"].rare_answers == ()


def test_a_rare_end_of_a_rating_is_no_write_in():
    words = ["awful"] * 5 + ["fine", "splendid"] * 100
    data = survey(205).assign(a=words, b=words[::-1])
    scale = {"items": ["a", "b"], "range": [1, 3], "recode": {"awful": 1, "fine": 2, "splendid": 3}}
    assert "awful = 1" in prose(document(regress(data, "mood", "s", scales={"s": scale})))
