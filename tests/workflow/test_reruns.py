"""Reruns are never stale, and do no more than they must."""

import hashlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from regpipe import StudyError
from regpipe.engine import fingerprints
from regpipe.engine.run import run
from support import ROOT, copy_of_regpipe, edit, published, regpipe, results, survey, write_study

STUDY = """title: First
formats: [html]
variables: {site: {levels: [east, north, west]}}
models:
  one:
    outcome: mood
    blocks: {A: [sleep], B: [site]}
  two: {outcome: mood, predictors: [stress]}
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("finished"), STUDY)
    regpipe("run", folder)
    return folder


@pytest.fixture
def rerun(workers):
    """Gives the rule and the model of each job that ran."""
    return lambda folder: set(run(folder, workers=workers).ran)


def config(folder):
    return folder / "config/config.yaml"


def test_nothing_changed_runs_nothing(study, rerun):
    edit(config(study), "title: First", "# A comment.\ntitle:   First")
    os.utime(study / "data/raw/data.csv")
    shutil.rmtree(study / ".snakemake")
    assert rerun(study) == set()


def test_a_new_title_reruns_only_the_write_up(study, rerun):
    for old, new in (("First", "Second"), ("Second", "First")):
        edit(config(study), old, new)
        assert rerun(study) == {("write_up", ""), ("html", "")}
        assert f"<title>{new}</title>" in (study / "results/report.html").read_text("utf-8")


def test_editing_one_model_leaves_the_other_alone(study, rerun):
    edit(config(study), "[stress]", "[stress, w]")
    assert {model for _, model in rerun(study)} == {"two", ""}
    assert "w" in results(study)["two"]["enter"]["terms"]


def test_a_column_that_one_model_clusters_by_is_withheld_by_the_other(study, rerun):
    edit(config(study), "title: First", "title: First\nexclude: {west closed: site == west}")
    edit(config(study), "B: [site]", "B: [w]")
    rerun(study)
    assert "west closed" in (study / "results/report.html").read_text("utf-8")
    edit(config(study), "[stress]}", "[stress], cluster: site}")
    rerun(study)
    assert "west closed" not in (study / "results/report.html").read_text("utf-8")


def test_reordered_blocks_and_levels(study, rerun):
    edit(config(study), "{A: [sleep], B: [site]}", "{B: [site], A: [sleep]}")
    rerun(study)
    assert [step["block"] for step in results(study)["one"]["hierarchical"]] == ["B", "A"]
    edit(config(study), "east, north", "north, east")
    rerun(study)
    assert "site[east]" in results(study)["one"]["enter"]["coefficients"]


def test_changed_data_with_an_older_date(study, rerun):
    survey(50).to_csv(study / "data/raw/data.csv", index=False)
    os.utime(study / "data/raw/data.csv", (0, 0))
    rerun(study)
    assert results(study)["two"]["sample"]["read"] == 50


def test_a_changed_joined_file_is_joined_again(study, rerun):
    assert "joins" not in json.loads((study / "results/results.json").read_bytes())["data"]
    edit(config(study), 'data.csv", ', 'data.csv", id: who, join: {path: panel.csv, suffix: _2}')
    for rows in (60, 50):
        survey(rows).to_csv(study / "panel.csv", index=False)
        ran = {rule for rule, _ in rerun(study)}
        assert "read" not in ran
        (join,) = json.loads((study / "results/results.json").read_bytes())["data"]["joins"]
        assert (join["matched"], join["unmatched"]) == (rows, 80 - rows)
        assert join["sha256"] == hashlib.sha256((study / "panel.csv").read_bytes()).hexdigest()
        assert join["sha256"] in (study / "results/report.html").read_text("utf-8")
        assert f"Joined panel.csv: {rows} of 80 rows matched." in (study / "results/summary.txt").read_text("utf-8")


def test_a_template_of_the_studys_own(study, rerun):
    (study / "reports/templates/method").mkdir(parents=True)
    template = study / "reports/templates/method/sample.j2"
    template.write_text("<p>We asked {{ rows_read }} people.</p>")
    assert {rule for rule, _ in rerun(study)} == {"section", "write_up", "html"}
    assert "We asked 80 people." in (study / "results/report.html").read_text("utf-8")
    template.write_text("<p>\n{{ rows_red }}</p>")
    assert "sample.j2, line 2" in regpipe("run", study, status=2)
    template.write_text("<p>{{ rows_read.__class__.__init__.__globals__ }}</p>")
    assert "unsafe" in regpipe("run", study, status=2)


def test_changed_code_reruns_the_statistics(study, tmp_path):
    copy = copy_of_regpipe(tmp_path / "copy")
    from_copy = os.environ | {"PYTHONPATH": str(copy / "src")}
    assert "Nothing to do" in regpipe("run", study, env=from_copy)
    edit(copy / "src/regpipe/stages/preparation/model.py", "sample, alpha,", "sample, 0.2,")
    regpipe("run", study, env=from_copy)
    assert "80% CI" in (study / "results/report.html").read_text("utf-8")


def test_another_library_version_reruns_every_job(study, monkeypatch, rerun):
    jobs = len(list((study / "results/.cache/receipts").iterdir()))
    real = fingerprints.version
    monkeypatch.setattr(fingerprints, "version", lambda name: "99" if name == "scipy" else real(name))
    assert len(rerun(study)) == jobs


def test_a_removed_model_leaves_nothing_but_the_users_own_files(study, rerun):
    (study / "results/models/two/notes.txt").write_text("mine")
    edit(config(study), "  two: {outcome: mood, predictors: [stress]}\n", "")
    rerun(study)
    assert list(results(study)) == ["one"]
    left = [
        path.name for path in (study / "results").rglob("*") if path.is_file() and "two" in str(path.relative_to(study))
    ]
    assert left == ["notes.txt"]


def test_deleted_and_damaged_files_are_rebuilt(study, rerun):
    before, cache = published(study), study / "results/.cache"
    (cache / "clean/one.pkl").unlink()
    (study / "results/models/two/cases.csv").unlink()
    next(path for path in cache.glob("receipts/*") if "probe/two" in path.read_text()).write_text("{")
    damaged = cache / "enter/two.pkl"
    stamp, content = damaged.stat().st_mtime_ns, damaged.read_bytes()
    damaged.write_bytes(content[:-9] + bytes([content[-9] ^ 1]) + content[-8:])
    os.utime(damaged, ns=(stamp, stamp))
    assert {("clean", "one"), ("enter", "two"), ("probe", "two")} <= rerun(study)
    assert published(study) == before


def test_an_edited_report_is_kept(study, rerun):
    (study / "results/report.html").write_text("my edits")
    rerun(study)
    assert (study / "results/kept/report-1.html").read_text() == "my edits"
    assert "<title>First" in (study / "results/report.html").read_text("utf-8")


@pytest.mark.parametrize(("old", "new"), [("[stress]", "[strss]"), ("title:", "titel:")])
def test_a_failed_run_withdraws_the_old_report_without_losing_it(study, old, new, rerun):
    before = published(study)
    edit(config(study), old, new)
    assert "Did you mean" in regpipe("run", study, status=2)
    assert not {"results/report.html", "results/results.json"} & published(study).keys()
    assert (study / "results/outdated/report.html").read_bytes() == before["results/report.html"]
    edit(config(study), new, old)
    assert rerun(study) == set()
    assert published(study) == before


@pytest.mark.parametrize(
    ("old", "new"), [("north, west", "nort, west"), ("data.csv", "dat.csv"), ("blocks: {", "blocks: {{")]
)
def test_a_slip_that_is_mended_costs_no_work(study, old, new, rerun):
    before = published(study)
    edit(config(study), old, new)
    regpipe("run", study, status=2)
    edit(config(study), new, old)
    assert rerun(study) == set()
    assert published(study) == before


def test_a_new_label_reruns_no_statistics(study, rerun):
    edit(config(study), "{site: {", "{site: {label: Campus, ")
    assert {rule for rule, _ in rerun(study)} == {"figures", "section", "write_up", "html"}
    assert "Campus" in (study / "results/models/one/tables/coefficients.csv").read_text("utf-8")


def test_a_columns_first_label_reruns_no_statistics_of_the_models_that_name_it(study, rerun):
    edit(config(study), "{site: {", "{mood: {label: Cheer}, site: {")
    assert {rule for rule, _ in rerun(study)} == {"figures", "section", "write_up", "html"}
    assert "variance in Cheer" in (study / "results/report.html").read_text("utf-8")


def test_a_label_under_another_spelling_or_a_wrong_one(study, rerun):
    edit(config(study), "{site: {", "{Stress: {label: Strain}, site: {")
    rerun(study)
    assert list(results(study)["two"]["enter"]["terms"]) == ["Stress"]
    assert "Strain" in (study / "results/models/two/tables/coefficients.csv").read_text("utf-8")
    edit(config(study), "Stress:", "strss:")
    with pytest.raises(StudyError, match='Did you mean "stress"'):
        rerun(study)


def test_plain_snakemake_gives_the_same_files(finished, tmp_path, rerun):
    folder = write_study(tmp_path, STUDY)
    command = [sys.executable, "-m", "snakemake", "--cores", "2", "--directory", folder]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    assert published(folder) == published(finished)
    assert rerun(folder) == set()


def test_a_dry_run_changes_nothing(study):
    before = published(study)
    edit(config(study), "First", "Second")
    assert "write_up" in regpipe("run", study, "--", "-n")
    assert published(study) == before
