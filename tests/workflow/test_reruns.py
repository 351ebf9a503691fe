"""Reruns are never stale, and do no more than they must."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from regpipe.engine import plan as planning
from regpipe.study.load import load_study
from support import ROOT, edit, published, regpipe, results, survey, write_study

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
def study(finished, tmp_path):
    return Path(shutil.copytree(finished, tmp_path / "study"))


def rerun(folder, **options):
    """The rule and model of each job that ran."""

    def stamps():
        return {path: path.stat().st_mtime_ns for path in (folder / "results/.cache").glob("*/*.pkl")}

    before = stamps()
    regpipe("run", folder, **options)
    changed = (path for path, stamp in stamps().items() if before.get(path) != stamp)
    return {(path.parent.name, path.name.split(".")[0] if path.name.count(".") > 1 else "") for path in changed}


def config(folder):
    return folder / "config/config.yaml"


def test_nothing_changed_runs_nothing(study):
    edit(config(study), "title: First", "# A comment.\ntitle:   First")
    os.utime(study / "data/raw/data.csv")
    shutil.rmtree(study / ".snakemake")
    assert rerun(study) == set()


def test_a_new_title_reruns_only_the_write_up(study):
    for old, new in (("First", "Second"), ("Second", "First")):
        edit(config(study), old, new)
        assert rerun(study) == {("write_up", ""), ("html", "")}
        assert f"<title>{new}</title>" in (study / "results/report.html").read_text("utf-8")


def test_editing_one_model_leaves_the_other_alone(study):
    edit(config(study), "[stress]", "[stress, w]")
    assert {model for _, model in rerun(study)} == {"two", ""}
    assert "w" in results(study)["two"]["enter"]["terms"]


def test_reordered_blocks_and_levels(study):
    edit(config(study), "{A: [sleep], B: [site]}", "{B: [site], A: [sleep]}")
    rerun(study)
    assert [step["block"] for step in results(study)["one"]["hierarchical"]] == ["B", "A"]
    edit(config(study), "east, north", "north, east")
    rerun(study)
    assert "site[east]" in results(study)["one"]["enter"]["coefficients"]


def test_changed_data_with_an_older_date(study):
    survey(50).to_csv(study / "data/raw/data.csv", index=False)
    os.utime(study / "data/raw/data.csv", (0, 0))
    rerun(study)
    assert results(study)["two"]["sample"]["read"] == 50


def test_a_template_of_the_studys_own(study):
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
    copy = tmp_path / "copy"
    for name in ("src", "workflow", "profiles", "reports"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("Snakefile", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    from_copy = os.environ | {"PYTHONPATH": str(copy / "src")}
    assert rerun(study, env=from_copy) == set()
    edit(copy / "src/regpipe/statistics/fit.py", "n=n,", "n=n + 1000,")
    rerun(study, env=from_copy)
    assert results(study)["two"]["enter"]["n"] == 1080


def test_another_library_version_renames_every_job(study, monkeypatch):
    before, real = planning.Plan(study, load_study(study).study), planning.version
    monkeypatch.setattr(planning, "version", lambda name: "99" if name == "scipy" else real(name))
    assert not planning.Plan(study, load_study(study).study).jobs.keys() & before.jobs.keys()


def test_a_removed_model_leaves_nothing_but_the_users_own_files(study):
    (study / "results/models/two/notes.txt").write_text("mine")
    edit(config(study), "  two: {outcome: mood, predictors: [stress]}\n", "")
    rerun(study)
    assert list(results(study)) == ["one"]
    left = [
        path.name for path in (study / "results").rglob("*") if path.is_file() and "two" in str(path.relative_to(study))
    ]
    assert left == ["notes.txt"]


def test_deleted_and_damaged_files_are_rebuilt(study):
    before, cache = published(study), study / "results/.cache"
    next(cache.glob("clean/one.*.pkl")).unlink()
    (study / "results/models/two/cases.csv").unlink()
    next(cache.glob("probe/two.*.json")).write_text("{")
    damaged = next(cache.glob("enter/two.*.pkl"))
    stamp, content = damaged.stat().st_mtime_ns, damaged.read_bytes()
    damaged.write_bytes(content[:-9] + bytes([content[-9] ^ 1]) + content[-8:])
    os.utime(damaged, ns=(stamp, stamp))
    assert {("clean", "one"), ("enter", "two"), ("probe", "two")} <= rerun(study)
    assert published(study) == before


def test_an_edited_report_is_kept(study):
    (study / "results/report.html").write_text("my edits")
    rerun(study)
    assert (study / "results/kept/report-1.html").read_text() == "my edits"
    assert "<title>First" in (study / "results/report.html").read_text("utf-8")


@pytest.mark.parametrize(("old", "new"), [("[stress]", "[strss]"), ("title:", "titel:")])
def test_a_failed_run_withdraws_the_old_report_without_losing_it(study, old, new):
    before = published(study)
    edit(config(study), old, new)
    assert "Did you mean" in regpipe("run", study, status=2)
    assert not {"results/report.html", "results/results.json"} & published(study).keys()
    assert (study / "results/outdated/report.html").read_bytes() == before["results/report.html"]
    edit(config(study), new, old)
    rerun(study)
    assert published(study) == before


def test_plain_snakemake_gives_the_same_files(finished, tmp_path):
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
