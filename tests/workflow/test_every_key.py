"""For every key of the study file, a change gives the same bytes from a warm cache as from none."""

import json
import shutil
import struct
from typing import get_args

import pandas as pd
import pyreadstat
import pytest

from regpipe.engine.run import run
from regpipe.errors import StudyError
from regpipe.study.schema import Section, Study
from support import published, survey

BASE = {
    "data": {"path": "data.csv"},
    "formats": ["html"],
    "detail": "brief",
    "variables": {"stress": {"range": [0, 20]}, "site": {"type": "categorical"}},
    "scales": {"trait": {"items": ["q1", "q3"], "range": [1, 5]}},
    "models": {"main": {"outcome": "mood", "predictors": ["sleep", "stress", "site", "trait"]}},
}
MODEL = "models.main"
FULL = {"detail": "full", f"{MODEL}.predictors": ["sleep"]}
WITH_ID = {"data.id": "who"}
SELECTING = {f"{MODEL}.selection": {"methods": ["backward"], "resamples": 10}, f"{MODEL}.predictors": ["sleep", "w"]}
SELECTING_BY_P = SELECTING | {f"{MODEL}.selection.criterion": "p"}
RESAMPLING = {f"{MODEL}.bootstrap": 100, f"{MODEL}.validation": {"folds": 4}, f"{MODEL}.by": "sex"} | SELECTING
WEIGHTED = {f"{MODEL}.weights": {"column": "w", "kind": "precision"}}
CLUSTERED = {f"{MODEL}.cluster": "school"}
OTHERS_CLUSTERED = {
    f"models.{name}": {"outcome": "mood", "predictors": "sleep", "cluster": name} for name in ("school", "stress")
}
PREDICTING = {f"{MODEL}.predict": "other.csv"}
VALIDATING = {f"{MODEL}.validation": {"data": "other.csv"}}
JOINED = WITH_ID | {"data.join": {"path": "panel.csv", "suffix": "_2"}, f"{MODEL}.predictors": ["sleep", "w_2"]}
COMPUTING = {"compute": {"trait2": "z(trait)"}, f"{MODEL}.predictors": ["sleep", "trait2"]}
DATED = {"data.path": "dated.csv", "compute": {"since": "days(2024-01-01, day)"}, f"{MODEL}.predictors": ["since"]}
SUBSCALES = {
    "scales.trait": {"scales": ["a"]},
    "scales.a": {"items": ["q1", "q3"], "range": [1, 5]},
    "scales.b": {"items": ["q4"], "range": [1, 5]},
}

# A key, its new value, and what the study needs beforehand for the change to show.
CHANGES = [
    ("alpha", 0.01, RESAMPLING),
    ("seed", 2, RESAMPLING),
    ("identify", "none", WITH_ID),
    ("identify", "reports", WITH_ID | FULL),
    ("exclude", {"Stressed": "stress > 8"}, VALIDATING | PREDICTING),
    ("compute", {"trait2": "z(trait) * 2"}, COMPUTING | VALIDATING),
    ("participants.describe", ["sex", "trait"], {f"{MODEL}.by": "site", f"{MODEL}.predictors": ["sleep"]}),
    ("title", "Another", {}),
    ("authors", ["A. Writer"], {}),
    ("note", "Made up.", {}),
    ("format", 2, {}),
    ("formats", ["docx"], {}),
    ("paper", "a4", {"formats": ["pdf", "docx"]}),
    ("detail", "full", FULL | {"detail": "brief"}),
    ("figure_files", True, FULL),
    ("case_data", False, PREDICTING),
    ("archive.data", "none", {}),
    ("archive.date", "2027-03-01", {}),
    ("archive.license", "CC0-1.0", {}),
    ("data.path", "other.csv", {}),
    ("data.sheet", "second", {"data.path": "book.xlsx", "data.sheet": "first"}),
    ("data.delimiter", ";", {}),
    ("data.decimal", ".", {}),
    ("data.encoding", "windows-1251", {}),
    ("data.header_row", 2, {}),
    ("data.label_row", True, {}),
    ("data.codebook", "other.csv", {}),
    ("data.read_as", "0.1.0", {}),
    ("data.id", "who", {}),
    ("data.missing_codes", [10], VALIDATING),
    ("data.out_of_range", "refuse", {"data.out_of_range": "missing", "variables.stress.range": [2, 10]}),
    ("data.test_responses", "keep", {"data.path": "previews.csv"}),
    ("data.file_weight", None, {"data.path": "weighted.sav", "data.file_weight": "ignore"}),
    ("data.real_rows", None, {"data.path": "totals.csv", "data.real_rows": [81]}),
    ("data.join.path", "other.csv", JOINED | VALIDATING),
    ("data.join.on", ["who", "school"], JOINED),
    ("data.join.key", "twin", JOINED),
    ("data.join.suffix", "_3", JOINED),
    ("data.join.repeated", "last", JOINED | {"data.join.on": "school", "data.join.repeated": "first"}),
    ("data.join.sheet", "second", JOINED | {"data.join.path": "book.xlsx", "data.join.sheet": "first"}),
    ("data.join.delimiter", ";", JOINED),
    ("data.join.decimal", ",", JOINED),
    ("data.join.encoding", "windows-1251", JOINED),
    ("data.join.header_row", 2, JOINED),
    ("data.join.label_row", True, JOINED),
    ("data.join.codebook", "other.csv", JOINED),
    ("data.join.read_as", "0.1.0", JOINED),
    ("variables.stress.column", "school", {}),
    ("variables.sleep.label", "Hours slept", FULL),
    ("variables.stress.type", "categorical", {}),
    ("variables.stress.missing_codes", [10], {}),
    ("variables.stress.replace", {"10": 9}, PREDICTING),
    ("variables.site.recode", {"east": "a", "north": "b", "west": "b"}, {}),
    ("variables.stress.range", [2, 10], {"data.out_of_range": "missing"}),
    ("variables.site.levels", ["west", "north", "east"], {}),
    ("variables.site.reference", "west", {}),
    ("variables.site.coding", "effects", {}),
    ("variables.day.dates", "mdy", DATED | {"variables.day.dates": "dmy"}),
    ("variables.sleep.computed_as", "woke - slept", FULL),
    ("variables.sleep.from_scales", ["trait"], FULL),
    ("variables.site.guessed", ["type"], {}),
    ("scales.trait.label", "Cheer", {}),
    ("scales.trait.items", ["q1", "q4"], VALIDATING),
    ("scales.trait.scales", ["a", "b"], SUBSCALES),
    ("scales.trait.range", [0, 5], {"scales.trait.reverse": ["q3"]}),
    ("scales.trait.reverse", ["q3"], {}),
    ("scales.trait.score", "mean", {}),
    ("scales.trait.multiply", 2, {}),
    ("scales.trait.min_items", 1, {"scales.trait.missing_codes": [5]}),
    ("scales.trait.missing_codes", [5], {}),
    ("scales.trait.recode", {"1": 2, "2": 2, "3": 3, "4": 4, "5": 5}, {}),
    ("scales.trait.guessed", ["range"], {}),
    (f"{MODEL}.outcome", "w", {}),
    (f"{MODEL}.outcomes", ["w", "mood"], {f"{MODEL}.outcome": None, f"{MODEL}.outcomes": ["mood", "w"]}),
    (f"{MODEL}.predictors", ["sleep"], {}),
    (f"{MODEL}.blocks", {"A": "sleep", "B": "w"}, {f"{MODEL}.predictors": None, f"{MODEL}.blocks.A": ["sleep", "w"]}),
    (f"{MODEL}.center", ["sleep"], {}),
    (f"{MODEL}.intercept", False, {}),
    (f"{MODEL}.exclude", {"Stressed": "stress > 8"}, {}),
    (f"{MODEL}.by", "sex", {}),
    (f"{MODEL}.cluster", "school", {}),
    (f"{MODEL}.cluster", "stress", CLUSTERED | OTHERS_CLUSTERED),
    (f"{MODEL}.order", "w", {}),
    (f"{MODEL}.weights.column", "school", WEIGHTED),
    (f"{MODEL}.weights.kind", "sampling", WEIGHTED | {f"{MODEL}.standard_errors": "hc1"}),
    (f"{MODEL}.standard_errors", "hc3", RESAMPLING),
    (f"{MODEL}.standard_errors", "cr1", CLUSTERED),
    (f"{MODEL}.selection.methods", ["forward"], SELECTING),
    (f"{MODEL}.selection.criterion", "bic", SELECTING),
    (f"{MODEL}.selection.p_enter", 0.09, SELECTING_BY_P | {f"{MODEL}.selection.methods": ["forward"]}),
    (f"{MODEL}.selection.p_remove", 0.9, SELECTING_BY_P),
    (f"{MODEL}.selection.always", ["w"], SELECTING),
    (f"{MODEL}.selection.resamples", 0, SELECTING),
    (f"{MODEL}.bootstrap", 150, RESAMPLING),
    (f"{MODEL}.validation.folds", 5, RESAMPLING),
    (f"{MODEL}.validation.data", "data.csv", VALIDATING),
    (f"{MODEL}.power.f2", 0.15, {}),
    (f"{MODEL}.compare", [["sleep", "stress"]], {}),
    (f"{MODEL}.predict", "data.csv", PREDICTING),
    (f"{MODEL}.skip_rows", {"predict": [1], "validation": [2]}, PREDICTING | VALIDATING),
    (f"{MODEL}.guessed", ["cluster"], CLUSTERED),
]


def keys_of(section, prefix=""):
    for key, field in section.model_fields.items():
        kinds = [field.annotation, *get_args(field.annotation)]
        inner = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Section)), None)
        if inner:
            yield from keys_of(inner, f"{prefix}{key}.")
        else:
            yield prefix + key


def without_names(key):
    section, *rest = key.split(".")
    return ".".join([section, *rest[1:]]) if section in ("variables", "scales", "models") else key


def test_every_key_has_a_change():
    assert {without_names(key) for key, _, _ in CHANGES} == set(keys_of(Study))


def write_study_file(folder, changes):
    study = json.loads(json.dumps(BASE))
    for path, value in json.loads(json.dumps(changes)):
        *parents, key = path.split(".")
        owner = study
        for parent in parents:
            owner = owner.setdefault(parent, {})
        owner[key] = value
    (folder / "config/config.yaml").write_text(json.dumps(study))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "config").mkdir()
    data = survey()
    data.to_csv(folder / "data.csv", index=False)
    data.assign(day=[f"{q1}/{q3}/2024" for q1, q3 in zip(data.q1, data.q3, strict=True)]).to_csv(folder / "dated.csv")
    survey(60, seed=1).to_csv(folder / "other.csv", index=False)
    panel = survey(70, seed=2)
    panel.assign(twin=panel.who.to_numpy()[::-1]).to_csv(folder / "panel.csv", index=False)
    with pd.ExcelWriter(folder / "book.xlsx") as book:
        data.to_excel(book, sheet_name="first", index=False)
        data[:50].to_excel(book, sheet_name="second", index=False)
    previews = data.assign(Status=["Survey Preview"] + ["IP Address"] * 79)
    previews.to_csv(folder / "previews.csv", index=False)
    pd.concat([data, data[:1].assign(who="Total")]).to_csv(folder / "totals.csv", index=False)
    pyreadstat.write_sav(data[["w", "mood", "sleep", "stress", "site", "q1", "q3"]], folder / "weighted.sav")
    with (folder / "weighted.sav").open("r+b") as file:
        file.seek(76)  # where the header gives the number of the weight's column
        file.write(struct.pack("<i", 1))
    return folder


@pytest.fixture(scope="module")
def outcome(workers):
    def of(folder, changes, targets):
        """Every published file, or else the refusal."""
        write_study_file(folder, changes)
        try:
            run(folder, targets, workers=workers)
        except StudyError as error:
            return str(error)
        return published(folder)

    return of


@pytest.fixture(scope="module")
def finished(files, outcome, tmp_path_factory):
    """A folder that has been run, which the changes with the same needs share."""
    folders = {}

    def with_needs(needs, targets):
        name = json.dumps([needs, targets])
        if name not in folders:
            folders[name] = shutil.copytree(files, tmp_path_factory.mktemp("finished") / "study")
            assert isinstance(outcome(folders[name], needs, targets), dict)
        return folders[name]

    return with_needs


@pytest.mark.parametrize(("key", "value", "needs"), CHANGES, ids=[change[0] for change in CHANGES])
def test_warm_gives_the_same_bytes_as_cold(key, value, needs, files, finished, outcome, tmp_path):
    targets = ["archive"] if key.startswith("archive") else []
    before = finished(list(needs.items()), targets)
    changed = [*needs.items(), (key, value)]
    warm = outcome(shutil.copytree(before, tmp_path / "warm"), changed, targets)
    cold = outcome(shutil.copytree(files, tmp_path / "cold"), changed, targets)
    assert cold != published(before)
    assert warm == cold
