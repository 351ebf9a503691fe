import re
import tomllib

import pytest
from ruamel.yaml import YAML

from regpipe.data.joining.join import names_to_match
from regpipe.errors import StudyError
from regpipe.study.load import validate
from support import ROOT

LISTED = tomllib.loads((ROOT / "src/regpipe/study/unknown.toml").read_text("utf-8"))
ENTRIES = LISTED["lacking"] + LISTED["renamed"]
PLACES = {
    "": (),
    "data": ("data",),
    "join": ("data", "join"),
    "variables": ("variables", "age"),
    "scales": ("scales", "s"),
    "models": ("models", "m"),
}


def study_with(place, keys):
    study = {
        "data": {"path": "a.csv", "join": {"path": "b.csv", "on": "id"}},
        "variables": {"age": {}},
        "scales": {"s": {"items": ["a", "b"], "range": [1, 5]}},
        "models": {"m": {"outcome": "y"} if "blocks" in keys else {"outcome": "y", "predictors": ["x"]}},
    }
    section = study
    for key in PLACES[place]:
        section = section[key]
    section.update(keys)
    return study


def said_of(place, keys):
    with pytest.raises(StudyError) as raised:
        validate(study_with(place, keys))
    return [problem.message for problem in raised.value.problems]


@pytest.mark.parametrize(
    ("place", "key", "value", "words"),
    [
        ("models", "family", "logistic", "does not offer logistic"),
        ("models", "Mediators", "m", "does not offer mediation"),
        ("models", "mediaton", "m", "does not offer mediation"),
        ("", "Factor analysis", "yes", "does not offer factor analysis"),
        ("models", "type", "logit", "does not offer other kinds of model"),
        ("models", "missing", "impute", "does not offer imputation"),
        ("variables", "missing", "-9", "with missing_codes"),
        ("models", "covariates", "age", "among a model's predictors"),
        ("data", "merge", "b.csv", "with join, under data"),
        ("join", "by", "id", "column with on"),
        ("models", "seed", "1", "It belongs at the top level"),
        ("", "outcome", "y", "It belongs under a model's name in models."),
        ("models", "folds", "5", "It belongs under a model's validation."),
        ("", "model", "x", 'Did you mean "models"?'),
        ("models", "main", "x", "Check its indentation"),
        ("models", "standard_errors", "HAC", "does not offer standard errors that allow for serial correlation"),
        ("models", "standard_errors", "clustered", 'Did you mean "cluster"?'),
        ("", "formats", ["pdf", "word"], "A Word report is docx."),
        ("", "formats", "pdf, html", "Put it in brackets: [pdf, html]"),
    ],
)
def test_an_unknown_word_is_told_what_to_do(place, key, value, words):
    [message] = said_of(place, {key: value})
    assert words in message


@pytest.mark.parametrize("place", PLACES)
def test_no_listed_word_is_a_key_that_regpipe_has(place):
    entries = [entry for entry in ENTRIES if "keys" in entry]
    keys = [key for entry in entries if place in entry.get("under", ("", "data", "models")) for key in entry["keys"]]
    advised = r'".+" is not a key that regpipe knows here\. (?!Did you mean)'
    messages = said_of(place, dict.fromkeys(keys, "x"))
    assert [message for message in messages if not re.match(advised, message)] == []
    assert len(messages) == len(keys)


def is_valid(place, keys):
    try:
        study = validate(study_with(place, keys))
        return all(names_to_match(study, join) for join in study.data.join)
    except StudyError:
        return False


def test_every_example_is_valid_somewhere():
    advice = "\n".join(entry.get("advice", entry.get("instead", "")) for entry in ENTRIES)
    examples = re.findall(r"as in (\w+: (?:\{.*\}|\[.*\]|\w+))", advice)
    assert len(examples) > 15
    for example in examples:
        assert any(is_valid(place, YAML(typ="safe").load(example)) for place in PLACES), example
