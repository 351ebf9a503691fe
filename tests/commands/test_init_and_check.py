import pytest

from regpipe.commands.start import from_data
from regpipe.study.load import load_study
from support import MODEL, pipeline, regpipe, survey, write_study

WORDS = {1: "Strongly disagree", 2: "Disagree", 3: "Neutral", 4: "Agree", 5: "Strongly agree"}


@pytest.fixture
def export(tmp_path):
    data = survey(150).rename(columns={"who": "id", "sleep": "Sleep: hours, #1"})
    data.loc[:2, "stress"] = -99
    data = data.assign(**{f"worry_{i}": data[f"q{i}"].map(WORDS) for i in (1, 2, 3)})
    data.to_csv(tmp_path / "my export.csv", index=False)
    return tmp_path / "my export.csv"


def test_a_draft_with_a_model_runs_as_it_is(tmp_path, export):
    model = ["--outcome", "q", "--predictors", "worry", "stress", "Sleep: hours, #1"]
    said = regpipe("init", tmp_path / "s", "--data", export, *model)
    study = load_study(tmp_path / "s").study
    assert (study.scales["q"].reverse, study.scales["q"].range) == (["q2"], (1, 5))
    assert study.scales["worry"].recode == {word: str(score) for score, word in WORDS.items()}
    assert (study.variables["stress"].missing_codes, study.data.id) == (["-99"], "id")
    assert said.count("CONFIRM") == 3
    assert pipeline(tmp_path / "s").enter.n == 147


def test_without_a_model_every_guess_is_switched_off(tmp_path, export):
    from_data(tmp_path, export, None, (), {})
    file = tmp_path / "config/config.yaml"
    text = file.read_text("utf-8")
    assert "  # stress: {missing_codes: [-99], guessed: [missing_codes]}" in text
    assert '#   site: text: "east", "north" and "west"' in text
    text = text.replace("# outcome: a column or a scale", "outcome: mood")
    file.write_text(text.replace("# predictors: [one, another]", "predictors: [w]"))
    study = load_study(tmp_path).study
    assert not study.scales and not study.variables


def test_init_never_overwrites(tmp_path, export):
    folder = write_study(tmp_path / "s", name=export.name)
    before = (folder / "data/raw" / export.name).read_bytes()
    assert "already there" in regpipe("init", folder, "--example", status=2)
    (folder / "config/config.yaml").unlink()
    assert "other contents" in regpipe("init", folder, "--data", export, status=2)
    assert (folder / "data/raw" / export.name).read_bytes() == before


def test_check_writes_nothing_and_run_says_the_same(tmp_path):
    folder = write_study(tmp_path, MODEL.replace("[sleep, stress]", "[slep, stres]"))
    before = sorted(folder.rglob("*"))
    said = regpipe("check", folder, status=2)
    assert sorted(folder.rglob("*")) == before
    assert said.count("config/config.yaml, line 5") == 2
    assert regpipe("run", folder, status=2).endswith(said)


def test_a_folder_without_a_study_is_left_alone(tmp_path):
    assert "regpipe init" in regpipe("run", tmp_path, status=2)
    assert not list(tmp_path.iterdir())
