import pytest

from regpipe.data.entries.label_order import are_out_of_order
from regpipe.data.entries.ladders import is_stock_answer, ordered_scores, stated_number
from regpipe.data.entries.languages import languages, spelt_out
from regpipe.data.entries.sentinels import is_non_answer
from regpipe.data.readers.label_row import is_label_row

FROM_ONE = [
    "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree",
    "Disagree strongly|Disagree a little|Neutral; no opinion|Agree a little|Agree strongly",
    "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Extremely satisfied",
    "Not at all awed|Slightly awed|Moderately awed|Very awed|Extremely awed",
    "Not difficult at all|Somewhat difficult|Very difficult|Extremely difficult",
    "Very unfavorably|Somewhat unfavorably|Somewhat favorably|Very favorably",
    "Not at all|To a small extent|To some extent|To a great extent|To a very great extent",
    "Very difficult|Difficult|Easy|Very easy",
    "Never|Rarely (once a year)|Sometimes (monthly)|Often (weekly)",
    "Trifft nicht zu|Trifft eher nicht zu|Trifft eher zu|Trifft voll zu",
    "Never true|Rarely true|Sometimes true|Often true|Always true",
    "Very slightly or not at all|A little|Moderately|Quite a bit|Extremely",
    "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
    "Muy insatisfecho/a|Insatisfecha|Ni satisfecho(a) ni insatisfecho(a)|Satisfech@|MUY SATISFECHO.",
    "Nunca|Casi nunca|A veces|Casi siempre|Siempre",
    "Stimme ueberhaupt nicht zu|stimme eher nicht zu|teils/teils|Stimme eher zu|Stimme voll und ganz zu",
    "gar nicht|ein bisschen|einigermassen|erheblich|äußerst",
    "Pas du tout d’accord|Plutot pas d'accord|Plutôt d accord|Tout à fait d'accord",
    "Très insatisfait(e)|Insatisfaite|Ni satisfait(e) ni insatisfait(e)|Satisfait.e|Très satisfait·e",
    "Discordo totalmente|Discordo parcialmente|Nao concordo, nem discordo|Concordo parcialmente|Concordo totalmente",
    "Совершенно не согласен(-на)|Скорее не согласна|Скорее согласен|Полностью согласен/согласна",
    "Совсем не удовлетворён|Скорее не удовлетворен|Скорее удовлетворена|Полностью удовлетворён",
    "非常不滿意|不滿意|普通|滿意|非常滿意",
    "非常不同意|不太同意|一般|比较同意|非常同意",
]
FROM_ZERO = [
    "No|Yes",
    "Нет|Да",
    "Not at all|Several days|More than half the days|Nearly every day",
    "Überhaupt nicht|An einzelnen Tagen|An mehr als der Hälfte der Tage|Beinahe jeden Tag",
    "Never|Almost never|Sometimes|Fairly often|Very often",
]


@pytest.mark.parametrize(("ladders", "first"), [(FROM_ONE, 1), (FROM_ZERO, 0)])
def test_whole_ladders_are_scored_in_order(ladders, first):
    for ladder in ladders:
        answers = ladder.split("|")
        scores = ordered_scores(sorted(answers)) or {}
        assert list(scores.items()) == [(answer, score) for score, answer in enumerate(answers, first)]


def test_a_point_that_nobody_chose_keeps_its_place():
    assert ordered_scores(["Nearly every day", "Not at all", "Several days"]) == {
        "Not at all": 0,
        "Several days": 1,
        "Nearly every day": 3,
    }
    scores = ordered_scores(["Concordo", "Neutro", "Concordo totalmente", "Discordo totalmente", "Não sei"])
    assert list(scores.values()) == [1, 3, 4, 5, None]


def test_another_question_shows_what_was_offered():
    answers = ["Never", "Often", "Always"]
    assert ordered_scores(answers) is None
    assert list(ordered_scores(answers, [*answers, "Rarely", "Sometimes"]).values()) == [1, 4, 5]


@pytest.mark.parametrize(
    "answers",
    [
        "Somewhat difficult|Very difficult",  # from easy to hard, or from hard to easy
        "Never|Occasionally|Sometimes|Always",
        "Disagree|Moderately disagree|Moderately agree|Agree",
        "Strongly disagree|Somewhat disagree|Neutral|Agree|Strongly agree",  # five points, or seven
        "Disagree|Not sure|Agree",
        "Never|Very rarely|Always",
        "Never|Weekly|Daily",  # how many steps lay between is anyone's guess
        "Rarely|Seldom|Often",
        "Strongly disagree|Disagree|Slightly agree|Agree|Strongly agree",
        "Never|Sometimes|Often (since Ann left)",
        "Red|Green|Blue",
    ],
)
def test_doubtful_answers_get_no_scores(answers):
    assert ordered_scores(answers.split("|")) is None


def test_only_listed_words_are_stock():
    assert all(map(is_stock_answer, ["Muy de acuerdo", "weiss nicht", "Very useful!", "從不"]))
    assert not any(map(is_stock_answer, ["Very Smith", "Yes (ask Ann)", "Nose", "", "..."]))


def test_ways_not_to_answer():
    assert all(map(is_non_answer, ["Don’t know", "Don?t know", "NS/NC", "Keine Angabe", "Затрудняюсь ответить"]))
    assert not any(map(is_non_answer, ["No", "Neutral", "Not sure", "Nose", "Trifft nicht zu"]))


def test_an_amount_is_no_point_of_a_rating():
    assert [stated_number(answer) for answer in ("1 nie", "5 Great", "2 Stunden", "3 Days")] == [1, 5, None, None]


@pytest.mark.parametrize(
    ("labels", "is_refused"),
    [
        ("Nunca|Siempre|A veces", True),
        ("Sehr unzufrieden|Unzufrieden|Zufrieden|Sehr zufrieden|Weder noch", True),
        ("Disagree|Agree|Not sure", True),
        ("Immer|Oft|Gelegentlich|Manchmal|Nie", False),
        ("Not difficult at all|Somewhat difficult|Very difficult|Extremely difficult", False),
        ("Poor|Fair|Average|Good|Excellent", False),
    ],
)
def test_labels_out_of_order(labels, is_refused):
    assert are_out_of_order(dict(enumerate(labels.split("|"), 1))) == is_refused


def test_a_languages_words_do_not_decide_where_the_cases_start():
    below = [[str(number), str(number % 2), "1"] for number in range(8)]
    assert is_label_row(["Alter", "Geschlecht", "Keine Angabe"], below)


def entries(*kinds):
    return [(language, entry) for language in languages() for kind in kinds for entry in language.entries.get(kind, ())]


def test_no_wording_stands_on_two_rungs():
    repeated = []
    for language, entry in entries("one_sided", "fixed", "two_sided"):
        for side in ("rungs", "below", "above"):
            keys = [key for rung in entry.get(side, ()) for key in language.keys(rung)]
            repeated += [key for key in set(keys) if keys.count(key) > 1 or key in language.no_answer]
    assert repeated == []


def test_no_ladder_contradicts_another():
    sets = [
        (language, form.split(" < ")) for language, entry in entries("one_sided") for form in entry.get("forms", ())
    ]
    sets += [(language, [next(spelt_out(rung)) for rung in entry["rungs"]]) for language, entry in entries("fixed")]
    contradicted = []
    for language, wordings in sets:
        answers = [wording.replace("{x}", language.entries["subjects"][0]) for wording in wordings]
        scores = ordered_scores(answers) or {}
        if list(scores) != answers or scores[answers[-1]] - scores[answers[0]] != len(answers) - 1:
            contradicted.append(answers)
    assert contradicted == []
