import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from regpipe import StudyError, regress
from support import survey

NAN = np.nan


def with_column(values, **keys):
    """The values come first in a column `x`, and are then repeated."""
    data = survey(40).assign(x=pd.Series((list(values) * 40)[:40], dtype=object))
    return regress(data, "mood", ["sleep", "x"], **keys)


def cleaned(values, **spec):
    variable = with_column(values, variables={"x": spec}).cleaned.variables["x"]
    if hasattr(variable, "levels"):
        return [variable.levels[code] if code >= 0 else None for code in variable.codes[: len(values)]]
    return [None if np.isnan(value) else value for value in variable.values[: len(values)]]


@pytest.mark.parametrize(
    ("values", "spec", "expected"),
    [
        ([1, 2, -99, "refused"], {"missing_codes": [-99, "Refused"]}, [1, 2, None, None]),
        ([1, 2, "2.5;3.0"], {"replace": {"2.5;3.0": 2.75}}, [1, 2, 2.75]),
        (["Rare", "well ", "Unsure"], {"recode": {"Rare": 1, "Well": 3, "Unsure": None}}, [1, 3, None]),
        ([1, 2, 3], {"recode": {1: 3, 2: 2, 3: 1}}, [3, 2, 1]),
        ([1, 2, 3], {"recode": {1: "Low", 2: "Low", 3: "High"}}, ["Low", "Low", "High"]),
        ([9, 1, 2], {"missing_codes": [9], "replace": {1: 9}, "recode": {9: 5, 2: 6}}, [None, 5, 6]),
        ([1, 2, "Male"], {"levels": {1: "Male", 2: "Female"}}, ["Male", "Female", "Male"]),
        (["Male", "male ", "Male", "f"], {}, ["Male", "Male", "Male", "f"]),
        (["a", "A", "b"], {"levels": ["a", "A", "B"]}, ["a", "A", "B"]),
        (["None", "Some"], {}, ["None", "Some"]),
        ([1, 2, 3, "2,3"], {"missing_codes": ["2,3"]}, [1, 2, 3, None]),
        ([0, 1, -3], {"missing_codes": ["–3"]}, [0, 1, None]),
        (["NA", "EU"], {"levels": ["NA", "EU"]}, ["NA", "EU"]),
        ([20, 25, 30, 99], {"range": [0, 100]}, [20, 25, 30, 99]),
        ([59, 79, 99], {}, [59, 79, 99]),
        ([-1, 0, 1, 2], {}, [-1, 0, 1, 2]),
    ],
)
def test_values(values, spec, expected):
    assert cleaned(values, **spec) == expected


@pytest.mark.parametrize(
    ("values", "spec", "message"),
    [
        (
            ["Rare", "Well", "Medum"],
            {"recode": {"Rare": 1, "Well": 3, "Medium": 2}},
            'Medum" in data row 3.*Did you mean',
        ),
        ([1, 2, 55], {"range": [1, 5]}, '"55" in data row 3'),
        ([1, 2, 3], {"levels": [1, 2]}, 'do not list "3"'),
        (["NA", "EU", "US"], {}, "could be an answer or a gap"),
        (["NULL", "EU", "US"], {}, "could be an answer or a gap"),
        (["#REF!", "EU", "US"], {}, "could be an answer or a gap"),
        ([-99, "EU", "US", "UK"], {}, 'holds words, but also "-99"'),
        *(
            ([1, 2, 3, 5, 6], {"missing_codes": typed}, r"not one number.*missing_codes: \[5, 6\]")
            for typed in ("5, 6", "5,6", "5 6", "5; 6", "5-7", "4 to 6", "5 THRU 9")
        ),
        (["Yes", "Yes.", "No"], {}, "Merge them with replace"),
        (["a", "b"], {"reference": "c"}, 'no level "c"'),
        ([0, 1, 99], {"type": "categorical"}, r"missing_codes: \[99\].*levels"),
    ],
)
def test_refused_values(values, spec, message):
    with pytest.raises(StudyError, match=message):
        cleaned(values, **spec)


def test_out_of_range_can_mean_missing():
    found = with_column([1, 2, 55, 3], variables={"x": {"range": [1, 5]}}, out_of_range="missing")
    assert (found.cleaned.changes["x"].out_of_range, found.enter.n) == (10, 30)


def test_levels_sort_by_code_or_code_point_and_merges_are_recorded():
    coded = with_column([10, 9, 2], variables={"x": {"type": "categorical"}})
    assert coded.sample.categorical("x").levels == ("2", "9", "10")
    worded = with_column(["b", "a", "a", "Z", "A"])
    assert worded.sample.categorical("x").levels == ("Z", "a", "b")
    assert worded.cleaned.changes["x"].merged == {"a": ["A"]}


def test_a_reference_with_no_cases_gives_way():
    data = survey()
    data.loc[data.site == "east", "sleep"] = NAN
    measure = regress(data, "mood", ["sleep", "site"]).scored.measures["site"]
    assert (measure.reference, measure.lost_reference, measure.empty_levels) == ("north", "east", ("east",))


def test_an_id_as_a_predictor_is_refused():
    with pytest.raises(StudyError, match="limit of 100 categories"):
        regress(survey(20_000), "mood", ["who"])


@pytest.mark.parametrize(
    ("rule", "removed"),
    [
        ("x == Yes", [0, 3]),
        ("x != yes", [1, 2, 4]),
        ("x in [No, 'Maybe']", [1, 4]),
        ('x in ["No", "Maybe"]', [1, 4]),
        ("x not in [Yes, No]", [2, 4]),
        ("x is missing", [2]),
        ("Time (in seconds) < 180", [0]),
        ("Time (in seconds) >= 180", [1, 4]),
        ("code == Male", [0, 2]),
        ("code == 2", [1, 3, 4]),
        ("day < 2024-03-01", [0, 1]),
        ("day <= 2024-03-01", [0, 1, 2]),
        ("day == 2024-03-01", [2]),
        ("who in [P001, p002]", [0]),
        ("row number in [2, 4]", [1, 3]),
    ],
)
def test_rules(rule, removed):
    first = {
        "x": ["Yes", "No", None, "yes ", "Maybe"],
        "Time (in seconds)": [90, 180, NAN, -99, 400],
        "code": [1, 2, 1, 2, 2],
        "day": ["2023-12-31", "2024-02-29 23:00", "2024-03-01 10:00", "2024-03-02", None],
    }
    data = survey(40).assign(**{name: values * 8 for name, values in first.items()})
    keys = {"id": "who", "missing_codes": [-99], "variables": {"code": {"levels": {1: "Male", 2: "Female"}}}}
    kept = regress(data, "mood", "sleep", exclude={"Why": rule}, **keys).sample.cases.rows
    assert sorted(set(range(5)) - set(kept)) == removed


@pytest.mark.parametrize("rule", ["site == eats", "site != East.", "site in [north, wets]", "site not in [nort, west]"])
def test_a_misspelled_answer_in_a_rule_is_refused(rule):
    with pytest.raises(StudyError, match=r"No row has .* Did you mean"):
        regress(survey(), "mood", "sleep", exclude={"Why": rule})


@pytest.mark.parametrize(
    ("answer", "absent", "levels"),
    [
        ("Valid", "Invalid", None),
        ("Male", "Female", None),
        ("Wave 2", "Wave 3", None),
        ("East", "Eest", ["Eest"]),
    ],
)
def test_a_rule_may_name_an_answer_that_nobody_gave(answer, absent, levels):
    spec = {"levels": [answer, *levels]} if levels else {}
    found = regress(
        survey().assign(x=answer), "mood", "sleep", exclude={"Why": f"x == {absent}"}, variables={"x": spec}
    )
    assert found.enter.n == 80


@pytest.mark.parametrize("rule", ["stress == No", "sleep == 7,151", "stress in [1 2]", "stress != NA"])
def test_a_rule_that_no_number_can_match_is_refused(rule):
    with pytest.raises(StudyError, match="which holds numbers such as"):
        regress(survey(), "mood", "sleep", exclude={"Why": rule})


@pytest.mark.parametrize("rule", ["site == east or west", "site == [east, west]", "site in [east; west]"])
def test_several_answers_need_a_list(rule):
    with pytest.raises(StudyError, match=r"write site in \[east, west\]"):
        regress(survey(), "mood", "sleep", exclude={"Why": rule})


@pytest.mark.parametrize(
    ("answers", "value", "spec", "message"),
    [
        (["Yes, I consent", "No, I do not"], "No", {}, 'Did you mean "No, I do not"'),
        (["Y", "N"], "No", {}, 'Did you mean "N"'),
        (["True", "False"], "0", {}, "holds words"),
        ([1, 2], "2", {"recode": {1: 0, 2: 1}}, "Write the recoded value"),
    ],
)
def test_a_rule_that_writes_an_answer_in_another_form_is_refused(answers, value, spec, message):
    with pytest.raises(StudyError, match=message):
        regress(
            survey().assign(x=answers * 40), "mood", "sleep", exclude={"No": f"x == {value}"}, variables={"x": spec}
        )


def test_a_span_of_items_does_not_take_in_other_columns():
    data = survey()[["mood", "q1", "q2", "stress", "q3"]]
    with pytest.raises(StudyError, match='takes in "stress"'):
        regress(data, "mood", "s", scales={"s": {"items": "q1 to q3", "range": [1, 10]}})


def test_every_row_is_accounted_for_and_junk_in_excluded_rows_stops_nothing():
    data = survey(40).astype({"sleep": object})
    data.loc[:2, "sleep"] = ["test", "1,5", NAN]
    found = regress(
        data, "mood", "sleep", id="who", exclude={"Tests": "who in [P001, P002, P999]", "Early": "row number < 3"}
    )
    rows = found.scored.accounts
    assert (rows.read, rows.excluded, rows.incomplete, rows.analysed) == (40, 2, 1, 37)
    assert [(rule.count, rule.unmatched) for rule in rows.exclusions] == [(2, ("P999",)), (0, ())]
    assert found.sample.cases.name(0) == "P004"


def test_case_names():
    data = survey(20).assign(who=[906.0, 242, 242, NAN, *range(1000, 1016)])
    cases = regress(data, "mood", "sleep", id="who").sample.cases
    assert [cases.name(i) for i in range(4)] == ["906", "242 (row 2)", "242 (row 3)", "row 4"]


def test_clusters_are_never_merged():
    data = survey(40).assign(school=["a", "A", "01", "1"] * 10)
    assert regress(data, "mood", "sleep", cluster="school").sample.design.cluster_count == 4


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [12, NAN, NAN]),
        ({"reverse": "q2"}, [10, NAN, NAN]),
        ({"score": "mean", "min_items": 2}, [4, 3.5, NAN]),
        ({"min_items": 2, "multiply": 2}, [24, 21, NAN]),
        ({"min_items": 1}, [12, 10.5, NAN]),
    ],
)
def test_scores(keys, expected):
    data = survey(30).astype({"q1": float, "q2": float, "q3": float})
    data.loc[:2, ["q1", "q2", "q3"]] = [[3, 4, 5], [3, NAN, 4], [NAN, NAN, NAN]]
    found = regress(data, "mood", "s", scales={"s": {"items": "q1 to q3", "range": [1, 5]} | keys})
    assert_array_equal(found.scored.eligible.numbers("s")[:3], expected)


def test_reversal_uses_the_declared_range_and_totals_pool_keyed_items():
    data = survey()
    scales = {
        "a": {"items": ["q1", "q2"], "range": [0, 9], "reverse": "q2"},
        "b": {"items": ["q3", "q4"], "range": [1, 5]},
    }
    found = regress(data, "mood", "total", scales=scales | {"total": {"scales": ["a", "b"]}})
    assert_array_equal(found.scored_table().total, data.q1 + 9 - data.q2 + data.q3 + data.q4)


def test_what_min_items_would_recover():
    data = survey(40).astype({"q1": float})
    data.loc[:7, "q1"] = NAN
    data.loc[7:8, "sleep"] = NAN
    found = regress(data, "mood", ["sleep", "s"], scales={"s": {"items": "q1 to q4", "range": [1, 5], "reverse": "q2"}})
    assert vars(found.description.missing.recovery) == {"min_items": {"s": 3}, "rows": 7}
    assert found.results.checks["missing_data"].findings["costly"] == ["s", "sleep"]


def test_a_name_that_is_a_column_is_that_column():
    data = survey().rename(columns={"sleep": "log(a)*b: c^2", "stress": "Time: hours"})
    found = regress(data, "mood", ["log(a)*b: c^2", "Time: hours*sex"])
    assert list(found.enter.terms) == ["log(a)*b: c^2", "Time: hours", "sex", "Time: hours:sex"]


def test_dataframes_keep_their_index_and_the_order_of_their_categories():
    data = survey().set_index("who").astype({"site": pd.CategoricalDtype(["west", "north", "east"]), "stress": "Int64"})
    data.loc["P001", "stress"] = pd.NA
    found = regress(data, "mood", ["stress", "site"])
    assert list(found.enter.coefficients)[2:] == ["site[north]", "site[east]"]
    assert found.case_table().index[0] == "P002"
