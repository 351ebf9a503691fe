import numpy as np
import pytest
from drafts import N, draft, named, offers, ratings, switched_on

from support import pipeline

PETS = ["Cat", "Dog", "Fish"]
TICKS = [(item > 3).astype(int) for item in ratings(3)]  # they agree as well as a scale's items
RANKS = np.random.default_rng(0).permuted(np.tile([1, 2, 3], (N, 1)), axis=1).T
Y = {"y": np.arange(N) % 7}


def listed(separator, options=PETS):
    return [separator.join(np.array(options)[np.array(row, bool)]) for row in zip(*TICKS, strict=True)]


@pytest.mark.parametrize(
    ("form", "marks", "count"),
    [
        ("pets___{0}", [0, 1], "sum(pets___1 to pets___3)"),
        ("pets/{0}", [0, 1], "sum(`pets/1` to `pets/3`)"),
        ("pets_{0}", ["", 1], "3 - count_missing(pets_1 to pets_3)"),
        ("pets_{0}", ["", "{1}"], "3 - count_missing(pets_1 to pets_3)"),
        ("Which of these pets do you have? [{1}]", [0, 1], "sum(pets_cat to pets_fish)"),
        (
            "Which pets do you have? (choice={1})",
            ["Unchecked", "Checked"],
            'sum(pets_cat == "Checked", pets_dog == "Checked", pets_fish == "Checked")',
        ),
    ],
)
def test_tick_boxes_are_counted_and_are_no_scale(tmp_path, form, marks, count):
    columns = {}
    for number, (pet, ticks) in enumerate(zip(PETS, TICKS, strict=True), 1):
        columns[form.format(number, pet)] = [str(marks[tick]).format(number, pet) for tick in ticks]
    offered = offers(draft(tmp_path, columns | Y))
    assert (offered["compute"], offered["scales"]) == ({"pets_count": count}, None)


def test_right_and_wrong_answers_are_a_scale_unless_one_is_none_of_these(tmp_path):
    columns = named(["quiz1", "quiz2", "quiz3"], TICKS)
    assert list(offers(draft(tmp_path, columns))["scales"]) == ["quiz"]
    assert offers(draft(tmp_path, columns | {"quiz4": (sum(TICKS) == 0).astype(int)}))["scales"] is None


def test_columns_that_are_full_or_empty_are_no_tick_boxes(tmp_path):
    assert "tick" not in draft(tmp_path, Y | {"V1": "Default", "V2": "Anonymous", "V3": ""}).text


def test_a_missing_code_is_not_counted_as_a_tick(tmp_path):
    columns = named(["pets_1", "pets_2", "pets_3"], [np.where(ticks, 1, -99) for ticks in TICKS])
    drafted = draft(tmp_path, columns)
    assert "a tick box" in drafted.text and "compute" not in offers(drafted)


@pytest.mark.parametrize(
    "answers",
    [RANKS, np.where(RANKS == 3, np.nan, RANKS), np.array(PETS)[RANKS - 1]],
    ids=["places", "first two", "names"],
)
def test_a_ranking_is_no_scale(tmp_path, answers):
    drafted = draft(tmp_path, named([f"Pets [{number}]" for number in (1, 2, 3)], answers))
    assert offers(drafted)["scales"] is None
    assert drafted.text.count("part of a ranking") == 3


def test_later_mentions_are_no_scale(tmp_path):
    first, *later = ratings(3)
    answers = [first, *(np.where(np.arange(N) % 4, np.nan, item) for item in later)]
    assert offers(draft(tmp_path, named(["job_1", "job_2", "job_3"], answers)))["scales"] is None


@pytest.mark.parametrize(
    ("answers", "first", "offer"),
    [
        (listed(", "), "Cat", 'has(pets, "Cat")'),
        (listed(";"), "Cat", 'has(pets, "Cat")'),
        (listed(",", ["1", "2", "3"]), "1", "has(pets, 1)"),
    ],
)
def test_a_column_of_ticks_shows_has(tmp_path, answers, first, offer):
    answers = [answer or first for answer in answers]  # makes it the commonest
    assert list(offers(draft(tmp_path, {"pets": answers} | Y))["compute"].values()) == [offer]


@pytest.mark.parametrize("answers", [["Yes, often", "Yes, at times", "No"], ["Lyon, France", "Nice, France", "Bern"]])
def test_a_comma_alone_makes_no_ticks(tmp_path, answers):
    assert "compute" not in offers(draft(tmp_path, {"x": answers * (N // 3)} | Y))


def test_options_that_may_be_names_are_not_quoted(tmp_path):
    rng = np.random.default_rng(0)
    friends = ["Amara", "Bao", "Chidi", "Dunja", "Emeka"]
    answers = [", ".join(rng.choice(friends, rng.integers(1, 4), replace=False)) for _ in range(N)]
    text = draft(tmp_path, {"friends": answers} | Y).text
    assert "has(friends" in text and not any(friend.lower() in text.lower() for friend in friends)


def test_a_model_that_names_ticks_is_told_how_to_use_them(tmp_path):
    boxes = named(["kept_1", "kept_2", "kept_3"], [np.where(ticks, "1", "") for ticks in TICKS])
    of_list, of_box = draft(tmp_path, {"pets": listed(", ")} | boxes | Y, "y", "pets", "kept_2").remarks
    assert "each combination" in of_list and "1 - count_missing(kept_2)" in of_box


def test_the_offered_lines_count_the_ticks(tmp_path):
    ticks = np.random.default_rng(1).integers(0, 2, (3, 3, N))
    columns = named(["a___1", "a___2", "a___3"], ticks[0]) | Y
    columns |= named(["b_1", "b_2", "b_3"], np.where(ticks[1], "1", ""))
    columns |= named([f"Which of these pets do you have? [{pet}]" for pet in PETS], np.where(ticks[2], "Yes", "No"))
    text = switched_on(draft(tmp_path, columns, "y", "a___1").text)
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text(text.replace("[a___1]", "[a_count, b_count, pets_count]"), "utf-8")
    sample = pipeline(tmp_path).sample
    assert [sample.numbers(f"{name}_count").tolist() for name in ("a", "b", "pets")] == ticks.sum(axis=1).tolist()
