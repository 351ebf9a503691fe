import pytest

from regpipe.data.readers.question_codes import coded_questions
from support import pipeline, refusal, survey, write_study


@pytest.mark.parametrize(
    ("others", "header", "aliases", "label"),
    [
        ([], "Q1. How old are you?", ("Q1",), "How old are you?"),
        ([], "G01Q02[SQ001]. Lately [I slept]", ("G01Q02[SQ001]", "G01Q02_SQ001"), "Lately [I slept]"),
        ([], "Q3[SQ001][2]. [Price]", ("Q3[SQ001][2]", "Q3_SQ001_2"), "Price"),
        ([], "Q4_SQ001. Your_age:_[]", ("Q4_SQ001",), "Your age:"),
        ([], "Q5[SQ001]", ("Q5_SQ001",), ""),
        ([], "Q6.", ("Q6",), ""),
        ([], "No. of pets", (), ""),
        ([], "Q7.1", (), ""),
        ([], "age", (), ""),
        (["submitdate. Datum"], "age. Alter", ("age",), "Alter"),
        (["lastpage - Last page"], "age - Age in years", ("age",), "Age in years"),
        (["lastpage_Last page"], "Q8[a]_Mood [Calm]", ("Q8[a]", "Q8_a"), "Mood [Calm]"),
    ],
)
def test_a_header_gives_its_code_and_its_question(others, header, aliases, label):
    metadata = coded_questions([*others, header])[-1]
    assert (metadata.aliases, metadata.label) == (aliases, label)


def test_codes_and_whole_headers_name_the_same_columns(tmp_path):
    data = survey()[["mood", "sleep", "q1", "q2", "q3"]].dropna()
    items = [f"Q3[SQ00{number}]. How often? [Row {number}]" for number in (1, 2, 3)]
    export = data.set_axis(["Q1. Mood", "Q2. How long did you sleep?", *items], axis=1)
    # Codes that would mark previews, were these Qualtrics's columns.
    export = export.assign(**{"startdate. Started": 1, "status. Your status": 1, "progress. Your progress": 2})
    export["submitdate. Date submitted"] = 1
    body = (
        'scales: {s: {items: ["Q3[SQ001] to Q3[SQ003]"], reverse: [Q3_SQ002], range: [1, 5]}}\n'
        'models: {main: {outcome: Q1, predictors: [s, "Q2. How long did you sleep?"]}}'
    )
    found = pipeline(write_study(tmp_path, body, export))
    assert found.cleaned.recipe.scales["s"].items[2].name == "Q3[SQ003]"
    sample = found.sample
    assert sample.numbers("Q1").tolist() == data.mood.tolist()
    assert sample.numbers("s").tolist() == (data.q1 + 6 - data.q2 + data.q3).tolist()


def test_a_code_with_brackets_needs_quotes_in_a_list(tmp_path):
    assert "Put quotes around a name with brackets" in refusal(
        write_study(tmp_path, "scales:\n  s:\n    items: [Q3[a], b]")
    )
