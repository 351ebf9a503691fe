import json

import jsonschema
import pytest
from ruamel.yaml import YAML

from regpipe.study.json_schema import json_schema
from regpipe.study.load import load_study
from support import MODEL, ROOT, pipeline, problems, refusal, survey, write_study


def test_words_stay_words_and_codes_stay_as_typed(tmp_path):
    body = MODEL + "title: 2024\nvariables: {sex: {levels: [Yes, No, N, y, 010, true, 2024-01-01]}}"
    study = load_study(write_study(tmp_path, body)).study
    assert list(study.variables["sex"].levels) == ["Yes", "No", "N", "y", "010", "true", "2024-01-01"]
    assert study.title == "2024"


@pytest.mark.parametrize(
    "encode",
    [lambda t: t.encode("utf-8-sig"), lambda t: t.encode("utf-16"), lambda t: t.replace("\n", "\r\n").encode()],
)
def test_study_files_as_windows_saves_them(tmp_path, encode):
    file = write_study(tmp_path, MODEL + "title: Größe\nexclude:\n") / "config/config.yaml"
    file.write_bytes(encode(file.read_text("utf-8")))
    assert load_study(tmp_path).study.title == "Größe"


def test_anchors_and_merges(tmp_path):
    body = "models:\n  a: &a {outcome: mood, predictors: [sleep]}\n  main: {<<: *a, predictors: [stress]}"
    assert list(pipeline(write_study(tmp_path, body)).enter.terms) == ["stress"]


def aliases_of_aliases(depth):
    lines = ["a0: &a0 [x, x, x, x, x]"]
    for level in range(1, depth):
        references = ", ".join([f"*a{level - 1}"] * 9)
        lines.append(f"a{level}: &a{level} [{references}]")
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        (MODEL + "titel: x", 6, 'Did you mean "title"'),
        (MODEL + "    outcome: sleep", 6, "already given on line 4"),
        (MODEL + "\tseed: 1", 6, "has a tab"),
        (MODEL + "alpha: 5", 6, "less than 0.5"),
        (MODEL + "alpha: 0,05", 6, "point for decimals"),
        (MODEL + "format: 2", 6, "later regpipe"),
        (MODEL + "title: a: b", 6, "put quotes"),
        (MODEL + "    standard_errors: robust", 6, "'hc3'"),
        (MODEL + "scales: {s: {items: [q1, q2]}}", 6, "add range"),
        (MODEL + "scales: {s: {items: [q1, q2], range: [5, 1]}}", 6, "lowest value first"),
        (MODEL + "scales: {s: {items: [q1], range: [1, 5], reverse: [q2]}}", 6, "not an item"),
        (MODEL + "scales: {w: {items: [q1], range: [1, 5]}}", 6, "name of a column"),
        (MODEL + "scales: {a: {scales: [b]}, b: {scales: [a]}}", 6, "part of itself"),
        (MODEL + "variables: {slep: {range: [1, 5]}}", 6, 'Did you mean "sleep"'),
        (MODEL + "exclude: {Bad: stress is 3}", 6, "cannot be read"),
        (MODEL + "exclude:\n  Bad: ! (stress == 3)", 7, "Write not in its place"),
        (MODEL + "compute:\n  v: `sleep` - 1", 7, "all of it in quotes"),
        (MODEL + "exclude:\n  Twice: [who, sex] is repeated", 7, "all of it in quotes"),
        (MODEL + "compute: {v: mean(q1, q2)}", 6, "a comma within"),
        (MODEL.replace("stress", "s") + "scales: {s: {items: [site], range: [1, 5], recode: {east: '?'}}}", 6, "still"),
        (MODEL + "exclude: {Bad: 'stress in [ ]'}", 6, "cannot be read"),
        (MODEL + "exclude: {Bad: stress < 3 or sleep < 4 and mood > 1}", 6, "brackets"),
        (MODEL + "exclude: {Bad: stress < three}", 6, "needs a number"),
        (MODEL + "exclude: {All: stress > 0}", 3, "No cases are left"),
        (MODEL.replace("[sleep, stress]", "sleep, stress"), 5, "Put a list in brackets"),
        (MODEL.replace("stress", "mood"), 3, "both outcome and a predictor"),
        (MODEL.replace("stress", "\"__import__('os')\""), 5, "has no column"),
        (MODEL.replace("stress", "stress^11"), 5, "limit of 10"),
        (MODEL.replace("stress", "ln(stress)"), 5, "A term is written x, log(x)"),
        (MODEL + "scales: {s: {items: [q1-q4], range: [1, 5]}}", 6, "write q1 to q4"),
        (MODEL.replace("stress", "site^2"), 3, "cannot be raised"),
        (MODEL.replace("outcome: mood", "outcome: site"), 3, "recode"),
        ("models:\n  main:\n", 3, "Give it an outcome and predictors"),
        (MODEL + aliases_of_aliases(12), None, "aliases are expanded"),
        (MODEL + "a: &a [*a]", None, "nested more than"),
        (MODEL + "a: " + "[" * 3000 + "]" * 3000, None, "nested more than"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_has_its_line_and_its_fix(tmp_path, body, line, message):
    found = problems(write_study(tmp_path, body))[0]
    assert message in found.message
    assert found.line == line


def test_every_problem_is_listed_at_once(tmp_path):
    data = survey().astype({"sleep": object})
    data.loc[3, "sleep"] = "about 7"
    data.loc[5, "q1"] = 55
    body = MODEL.replace("stress]", "strss, s]") + "scales: {s: {items: [q1, q2], range: [1, 5]}}\ntitel: x"
    found = problems(write_study(tmp_path, body, data))
    assert len(found) == 4
    assert all(word in refusal(tmp_path) for word in ("about 7", "strss", '"55"', "titel"))


def test_a_missing_data_file_gets_its_near_match(tmp_path):
    (write_study(tmp_path) / "data/raw/data.csv").rename(tmp_path / "data/raw/Data 1.csv")
    assert 'Did you mean "Data 1.csv"' in refusal(tmp_path)


def test_the_published_schema_is_current_and_tells_right_from_wrong():
    assert (ROOT / "config/study.schema.json").read_text("utf-8") == json_schema()
    schema = json.loads(json_schema())
    for folder in (ROOT, ROOT / "examples/bfi"):
        study = YAML(typ="safe").load(folder / "config/config.yaml")
        jsonschema.validate(json.loads(json.dumps(study)), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(study | {"titel": "x"}, schema)
