import numpy as np
import pandas as pd
import pytest
from drafts import AGREEMENT, N, draft, keys, named, offers, ratings

from regpipe.commands.start import from_data
from regpipe.errors import StudyError
from support import pipeline, refusal

QUESTION = "To what extent do you agree with the following statements about your job?"
ROWS = ["I enjoy the tasks", "My pay is fair", "I don't want to stay"]
Y = {"y": np.random.default_rng(9).normal(size=N).round(2)}


def items_by_scale(folder, columns, **options):
    scales = offers(draft(folder, columns, **options))["scales"] or {}
    return {name: scale["items"] for name, scale in scales.items()}


def started(folder, columns, outcome, *predictors):
    pd.DataFrame(columns).to_csv(folder / "export.csv", index=False)
    from_data(folder / "study", folder / "export.csv", outcome, predictors, {})
    return folder / "study"


@pytest.mark.parametrize(
    ("stem", "names"),
    [
        ("phq", ["phq1", "phq2"]),
        ("Q5", ["Q5_1", "Q5_2"]),
        ("q7", ["q7a", "q7b"]),
        ("trust", ["trust_police", "trust_courts"]),
        ("calm_pre", ["calm1_pre", "calm2_pre"]),
    ],
)
def test_two_items_make_a_scale(tmp_path, stem, names):
    scale = offers(draft(tmp_path, named(names, ratings(2, reverse=[1]))))["scales"][stem]
    assert (scale["items"], scale["reverse"], scale["range"]) == (names, names[1:], [1, 5])


@pytest.mark.parametrize(
    "names",
    [
        "x1,x2",
        "Q1,Q2",
        "mood_before,mood_after",
        "home_lat,home_long",
        "wave 1,wave 2",
        "mood_t1,mood_t2",
        "pain_min,pain_max",
        "educ_mother,educ_father",
        "Mood [Before the talk],Mood [After the talk]",
        "mood_w1,mood_w2,mood_w3",
        "mood_pre,mood_mid,mood_post",
        "mood2019,mood2020,mood2021",
    ],
)
def test_occasions_and_opposites_are_no_scale(tmp_path, names):
    names = names.split(",")
    assert not items_by_scale(tmp_path, named(names, ratings(len(names))))


@pytest.mark.parametrize("count", [2, 4])
def test_unrelated_items_are_a_scale_only_for_a_model_that_names_it(tmp_path, count):
    columns = {f"bits{number}": ratings(1, seed=number + 3)[0] for number in range(1, count + 1)} | Y
    assert not items_by_scale(tmp_path, columns)
    assert "may not measure one thing" in draft(tmp_path, columns, "bits", "y").lines_to_confirm[0]


def test_a_total_and_a_reversed_copy_are_no_items(tmp_path):
    items = ratings(3)
    columns = named(["calm_1", "calm_2", "calm_3"], items) | {"calm_2r": 6 - items[1], "calm_mean": items[0]}
    assert items_by_scale(tmp_path, columns) == {"calm": ["calm_1", "calm_2", "calm_3"]}


@pytest.mark.parametrize("form", ["{} [{}]", "{} - {}", "{}/{}", "{}.{}"])
def test_a_grid_gets_short_names(tmp_path, form):
    headers = [form.format(QUESTION, row) for row in ROWS]
    drafted = draft(tmp_path, named(headers, ratings(3)))
    names = ["job_enjoy_tasks", "job_pay_fair", "job_not_want"]
    assert offers(drafted)["scales"]["job"]["items"] == names
    assert [variable["column"] for variable in keys(drafted)["variables"].values()] == headers
    assert drafted.remarks == ["It offers these scales, switched off: job."]


def test_questions_go_by_their_codes(tmp_path):
    items = ratings(3, reverse=[1])
    headers = [f"job[SQ{number}]. {QUESTION} [{row}]" for number, row in enumerate(ROWS)]
    pay = "Q2. How much do you earn?"
    columns = {"id. Response ID": range(N), "submitdate. Date": 1, "age. How old are you?": np.arange(N) % 50 + 18}
    columns |= named(headers, items) | {pay: np.where(np.arange(N), np.arange(N) % 31, -99)}
    drafted = offers(draft(tmp_path, columns))
    assert (drafted["data"]["id"], drafted["participants"]) == ("id", {"describe": ["age"]})
    assert drafted["scales"]["job"]["items"] == ["job_SQ0", "job_SQ1", "job_SQ2"]
    assert list(drafted["variables"]) == ["Q2"]
    sample = pipeline(started(tmp_path, columns, "job", pay)).sample
    assert sample.numbers("job").tolist() == (items[0] + 6 - items[1] + items[2])[1:].tolist()


def test_a_code_that_heads_several_columns_names_none(tmp_path):
    columns = named([f"Q5. {QUESTION} [{row}]" for row in ROWS], ratings(3))
    assert items_by_scale(tmp_path, columns) == {"Q5_scale": ["Q5_enjoy_tasks", "Q5_pay_fair", "Q5_not_want"]}


def test_a_question_that_each_section_repeats_is_numbered(tmp_path):
    columns = pd.DataFrame(np.transpose(ratings(3)), columns=["Ease of use", "Price", "Ease of use"])
    assert keys(draft(tmp_path, columns, "ease_use_2", "Price"))["variables"] == {
        "ease_use_1": {"column": "column 1"},
        "Price": {"type": "numeric", "guessed": ["type"]},
        "ease_use_2": {"column": "column 3"},
    }


def test_a_missing_code_of_most_items_is_that_of_all(tmp_path):
    items = ratings(4)
    items[2] = np.clip(items[2], 2, 3)
    items[3] = np.arange(N) % 4 - 1  # beside a 0, it is an answer
    for item in items[:3]:
        item[0] = -1
    variables = offers(draft(tmp_path, named(["calm1", "calm2", "calm3", "calm4"], items)))["variables"]
    codes = {name: variable["missing_codes"] for name, variable in variables.items()}
    assert codes == {"calm1": [-1], "calm2": [-1], "calm3": [-1]}


def test_a_grid_in_the_labels_keeps_its_columns_names(tmp_path):
    names = ["v1", "v2", "v3", "v4", "v5", "v6"]
    labels = [f"{question} - {row}" for question in (QUESTION, QUESTION.replace("job", "home")) for row in ROWS]
    found = items_by_scale(tmp_path, named(names, ratings(6)), labels=labels)
    assert found == {"job": names[:3], "home": names[3:]}


def test_statements_side_by_side_are_parted_by_their_answers(tmp_path):
    sleep = ["I sleep through", "I get enough sleep", "I wake up rested"]
    answers = [AGREEMENT[item - 1] for item in (*ratings(3), *ratings(3, seed=1))]
    assert items_by_scale(tmp_path, named(ROWS + sleep, answers)) == {"enjoy_tasks_etc": ROWS, "sleep": sleep}


def test_a_grid_is_scored_and_a_row_can_be_named_by_its_header(tmp_path):
    items = ratings(3, reverse=[2])
    other = ratings(3, seed=1)
    other[0][5] = -99
    columns = named([f"{QUESTION} [{row}]" for row in ROWS], [AGREEMENT[item - 1] for item in items])
    columns |= named([f"How satisfied are you with your town? [{row}]" for row in ("Parks", "Shops", "Buses")], other)
    parks = "How satisfied are you with your town? [Parks]"
    sample = pipeline(started(tmp_path, columns, "job", parks)).sample
    assert sample.numbers("job").tolist() == np.delete(items[0] + items[1] + 6 - items[2], 5).tolist()


def test_a_short_name_stays_on_while_its_guesses_are_off(tmp_path):
    items = ratings(3)
    items[0][5] = -99
    drafted = draft(tmp_path, named([f"{QUESTION} [{row}]" for row in ROWS], items))
    assert list(keys(drafted)["variables"]["job_enjoy_tasks"]) == ["column"]
    assert offers(drafted)["variables"]["job_enjoy_tasks"]["missing_codes"] == [-99]


def test_a_grid_in_unknown_words_waits_for_their_scores(tmp_path):
    words = np.array(["Blue", "Green", "Amber", "Red", "Black"])
    columns = named([f"{QUESTION} [{row}]" for row in ROWS], [words[item - 1] for item in ratings(3)])
    assert '"?"' in refusal(started(tmp_path, columns | Y, "job", "y"))


def test_an_unknown_name_is_told_the_scales(tmp_path):
    with pytest.raises(StudyError, match="can name these scales: job"):
        draft(tmp_path, named([f"{QUESTION} [{row}]" for row in ROWS], ratings(3)) | Y, "work", "y")


def test_a_write_in_stops_the_run_and_costs_no_item(tmp_path):
    answers = [AGREEMENT[item - 1] for item in ratings(3)]
    answers[0][4] = "ask my wife"
    study = started(tmp_path, named(["calm1", "calm2", "calm3"], answers) | Y, "calm", "y")
    assert "wife" not in (study / "config/config.yaml").read_text("utf-8").partition("The file has")[0]
    assert '"ask my wife" in data row 5' in refusal(study)


def test_a_column_that_is_left_out_is_named(tmp_path):
    columns = named(["calm1", "calm2", "calm3"], ratings(3)) | {"calm4": np.arange(N)}
    assert 'left out, as answered differently: "calm4"' in draft(tmp_path, columns).text


def test_a_few_imputed_answers_cost_no_item(tmp_path):
    items = np.array(ratings(3), float)
    items[:2, 7] = 3.14
    assert items_by_scale(tmp_path, named(["c8cope1", "c9cope2", "c10cope3"], items)) == {
        "cope": ["c8cope1", "c9cope2", "c10cope3"]
    }


@pytest.mark.parametrize(
    ("question", "name", "words"),
    [
        ("Indique su grado de acuerdo sobre su trabajo", "trabajo", "Nunca,Casi nunca,A veces,Casi siempre,Siempre"),
        ("Насколько вы согласны с утверждениями о работе?", "работе", "Никогда,Редко,Иногда,Часто,Всегда"),
        ("请问您在多大程度上同意以下关于工作的说法？", "工作", "非常不同意,不同意,一般,同意,非常同意"),
    ],
)
def test_a_grid_in_another_language(tmp_path, question, name, words):
    words = words.split(",")
    columns = named([f"{question} [{row}]" for row in ROWS], [np.array(words)[item - 1] for item in ratings(3)])
    assert offers(draft(tmp_path, columns))["scales"][name]["recode"] == named(words, [1, 2, 3, 4, 5])
