"""What someone who knows Snakemake would type works, through regpipe run and through snakemake itself."""

import json
import re
import subprocess
import sys

import pytest

from regpipe.engine.run import run
from support import MODEL, ROOT, edit, published, regpipe, results, write_study

STUDY = MODEL + "formats: [html]\ndetail: brief\nexclude: {Stressed: stress > 9}\n"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("finished"), STUDY)
    regpipe("run", folder)
    return folder


def through_regpipe(folder, *arguments, status=0):
    return regpipe("run", folder, "--", *arguments, status=status)


def through_snakemake(folder, *arguments, status=0):
    command = [sys.executable, "-m", "snakemake", "--cores", "2", "--directory", folder, *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def jobs(said):
    return set(re.findall(r"^(?:local)?rule (\w+):", said, re.MULTILINE)) - {"all"}


@pytest.mark.parametrize("start", [through_regpipe, through_snakemake])
def test_overrides_give_what_the_same_study_file_gives(study, tmp_path, start, workers):
    (tmp_path / "more.yaml").write_text("models: {main: {standard_errors: hc3}}\nalpha: 0.2")
    start(study, "--configfile", tmp_path / "more.yaml", "--config", "alpha=0.01", "title=007", "authors=[A, B]")
    typed = STUDY.replace("formats", "    standard_errors: hc3\nalpha: 0.01\ntitle: 007\nauthors: [A, B]\nformats")
    run(write_study(tmp_path / "typed", typed), workers=workers)
    assert json.loads((study / "results/results.json").read_bytes())["alpha"] == 0.01
    assert published(study) == published(tmp_path / "typed")


def test_a_whole_study_takes_nothing_from_the_study_file_and_leaves_nothing_behind(study, finished, tmp_path, workers):
    other = "data: {path: data/raw/data.csv}\nformats: []\ndetail: brief\nmodels: {b: {outcome: mood, predictors: w}}"
    (tmp_path / "other.yaml").write_text(other)
    through_regpipe(study, "--configfile", tmp_path / "other.yaml")
    assert {name: model["sample"]["excluded"] for name, model in results(study).items()} == {"b": 0}
    run(study, workers=workers)
    assert published(study) == published(finished)


def test_a_fault_in_an_override_is_put_where_it_was_typed(study, tmp_path):
    said = through_regpipe(study, "--config", "alpah=0.01", status=2)
    assert re.search(r'--config alpah=0.01:\n.*Did you mean "alpha"', said)
    (tmp_path / "more.yaml").write_text("models:\n  main:\n    predictors: [slep]")
    said = through_regpipe(study, "--configfile", tmp_path / "more.yaml", status=2)
    assert re.search(r'more.yaml, line 3:\n.*Did you mean "sleep"', said)
    (tmp_path / "more.yaml").write_text("models:\n\tmain: {by: sex}")
    said = through_regpipe(study, "--configfile", tmp_path / "more.yaml", status=2)
    assert "more.yaml, line 2:\n  This line has a tab" in said


def test_a_file_or_folder_that_is_not_there(study, tmp_path):
    assert "none.yaml:\n  There is no such file" in through_regpipe(study, "--configfile", "none.yaml", status=2)
    assert "There is no study file" in through_regpipe(tmp_path / "nowhere", "-n", status=2)
    assert not (tmp_path / "nowhere").exists()


def test_a_raw_archive_refuses_overrides(study):
    said = regpipe("archive", study, "--", "--config", "archive={data: raw}", status=2)
    assert "as it is typed" in said


@pytest.mark.parametrize(
    ("target", "rules"),
    [
        ("cases.csv", {"read", "clean", "score", "fit", "export_cases"}),
        ("figures/fitted.png", {"fit", "assumptions", "figures", "exhibit"}),
        ("tables/coefficients.csv", {"fit", "gather", "section", "exhibit"}),
    ],
)
def test_a_published_file_as_a_target(tmp_path, target, rules):
    ran = jobs(through_regpipe(write_study(tmp_path), f"results/models/main/{target}"))
    assert (tmp_path / "results/models/main" / target).stat().st_size
    assert rules <= ran
    assert "write_up" not in ran


def test_an_outdated_target_is_made_again(study):
    before = published(study)["results/models/main/cases.csv"]
    edit(study / "config/config.yaml", "stress > 9", "stress > 5")
    assert "export_cases" in jobs(through_snakemake(study, "results/models/main/cases.csv", "-n"))
    through_snakemake(study, "results/models/main/cases.csv")
    assert published(study)["results/models/main/cases.csv"].count(b"\n") < before.count(b"\n")


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("mian/cases.csv", "It has: main"),
        ("main/tables/none.csv", "The report has no"),
        ("main/predictions.csv", "does not ask for"),
    ],
)
def test_a_target_that_the_study_does_not_make(study, target, words):
    assert words in through_regpipe(study, f"results/models/{target}", status=1)


def test_forcerun_runs_a_rule_and_what_follows_it(study, finished):
    ran = jobs(through_regpipe(study, "--forcerun", "influence"))
    assert ran == {"influence", "gather", "results", "section", "write_up", "html"}
    assert published(study) == published(finished)


def test_the_dag_and_the_summary_show_what_is_out_of_date(study):
    def pending():
        rows = [line.split("\t") for line in through_regpipe(study, "--summary").splitlines()]
        return {row[0] for row in rows if row[-1] == "update pending" and ".cache" not in row[0]}

    assert pending() == set()
    edit(study / "config/config.yaml", "formats", "title: New\nformats")
    assert pending() == {"results/report.html", "results/summary.txt"}
    dag = through_regpipe(study, "--dag")
    assert re.search(r'label = "clean\\nmodel: main".*dashed', dag)
    assert re.search(r'label = "write_up".*style="rounded"', dag)


def test_snakemakes_report_holds_the_results_and_the_jobs(study, tmp_path):
    said = through_regpipe(study, "--report", tmp_path / "snakemake.html")
    assert "Missing metadata" not in said
    page = (tmp_path / "snakemake.html").read_text("utf-8")
    assert all(words in page for words in ("report.html", "results.json", '"assumptions"'))
