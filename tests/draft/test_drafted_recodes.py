import numpy as np
from drafts import AGREEMENT, N, draft, keys, named, offers, ratings

FOUR = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]
ITEMS = ["calm1", "calm2", "calm3"]
Y = {"y": np.arange(N) % 17}


def answered(words, times=None):
    """Each equally often, or as often as `times` says."""
    return np.resize(np.repeat(words, times or 1), N)


def test_the_draft_says_how_many_points_it_assumed(tmp_path):
    [four] = draft(tmp_path, {"mood": answered(FOUR)} | Y, "mood", "y").lines_to_confirm
    assert "scored 1 to 4, so renumber if" in four and "a middle one" in four
    [five] = draft(tmp_path, {"mood": answered(AGREEMENT[[0, 2, 3, 4]])} | Y, "mood", "y").lines_to_confirm
    assert "scored 1 to 5, leaving 2 for what nobody chose" in five


def test_an_answer_in_one_item_was_offered_in_all(tmp_path):
    columns = named(ITEMS, [answered(FOUR), answered(FOUR), answered(AGREEMENT[2:])]) | Y
    five = named(AGREEMENT, [1, 2, 3, 4, 5])
    assert keys(draft(tmp_path, columns, "calm", "y"))["scales"]["calm"]["recode"] == five
    assert keys(draft(tmp_path, columns, "calm1", "y"))["variables"]["calm1"]["recode"] == five


def test_a_doubt_in_one_item_is_a_doubt_in_all(tmp_path):
    columns = named(ITEMS, [answered(FOUR), answered(FOUR), answered([*FOUR, "Not sure"])]) | Y
    assert keys(draft(tmp_path, columns, "calm1", "y"))["variables"] is None
    recode = keys(draft(tmp_path, columns, "calm", "y"))["scales"]["calm"]["recode"]
    assert list(recode.items()) == [(answer, "?") for answer in (*FOUR[:2], "Not sure", *FOUR[2:])]


def test_four_points_stay_four_beside_another_questions_five(tmp_path):
    items = [np.array(FOUR)[np.clip(item, 1, 4) - 1] for item in ratings(3)]
    drafted = offers(draft(tmp_path, named(ITEMS, items) | {"mood": answered(AGREEMENT)}))
    assert drafted["scales"]["calm"]["recode"] == named(FOUR, [1, 2, 3, 4])


def test_another_question_shows_a_point_beside_a_rare_answer(tmp_path):
    columns = {"pride": answered(FOUR, [1, 2, 57, 60]), "mood": answered(AGREEMENT)}
    assert offers(draft(tmp_path, columns))["variables"]["pride"]["recode"] == named(FOUR, [1, 2, 4, 5])
