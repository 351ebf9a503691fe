"""regpipe destroys no bytes that it did not write, and looking changes nothing."""

import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from regpipe import StudyError
from regpipe.engine.run import run
from regpipe.engine.workers import Workers
from support import MODEL, REGPIPE, ROOT, edit, published, regpipe, survey, write_study

MINE = b"an afternoon of edits"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = write_study(
        tmp_path_factory.mktemp("finished"), MODEL + "    bootstrap: 100\nformats: [docx]\ntitle: First"
    )
    regpipe("run", folder)
    return folder


def change(folder, old, new):
    edit(folder / "config/config.yaml", old, new)


def test_a_report_edited_after_it_was_withdrawn(study, workers):
    change(study, "stress", "strss")
    with pytest.raises(StudyError):
        run(study, workers=workers)
    (study / "results/outdated/report.docx").write_bytes(MINE)
    change(study, "strss", "stress")
    assert "results/kept/outdated/report-1.docx" in regpipe("run", study)
    assert published(study)["results/kept/outdated/report-1.docx"] == MINE


@pytest.mark.parametrize("moment", ["Cleaning", "Drawing"])
def test_a_manuscript_saved_during_a_run(study, moment):
    survey(70).to_csv(study / "data/raw/data.csv", index=False)
    with subprocess.Popen([*REGPIPE, "run", study], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        assert any(moment in line for line in job.stdout)
        (study / "results/report.docx").write_bytes(MINE)
        job.stdout.read()
    assert job.returncode == 0
    assert MINE in published(study).values()


def test_a_manuscript_saved_during_a_job_that_fails_is_moved_before_snakemake_deletes_it(study):
    class FailingWorkers(Workers):
        def perform(self, task):
            (study / "results/report.docx").write_bytes(MINE)
            raise MemoryError

    (study / "results/report.docx").unlink()
    with closing(FailingWorkers()) as workers, pytest.raises(MemoryError):
        run(study, workers=workers)
    assert published(study)["results/kept/report-1.docx"] == MINE


@pytest.mark.parametrize("place", ["results/survey.csv", "results/models/main/survey.csv", "results/outdated/a.csv"])
def test_data_kept_under_results(study, place, workers):
    (study / place).parent.mkdir(exist_ok=True)
    content = (study / "data/raw/data.csv").rename(study / place).read_bytes()
    change(study, "data/raw/data.csv", place)
    run(study, workers=workers)
    assert (study / place).read_bytes() == content


@pytest.mark.parametrize("place", ["results/models/main/scored.csv", "results/.cache/read/survey.csv"])
def test_data_where_regpipe_writes_is_refused_and_left_alone(study, place):
    shutil.copy(study / "data/raw/data.csv", study / place)
    change(study, "data/raw/data.csv", place)
    assert "Copy it to data/raw" in regpipe("run", study, status=2)
    assert (study / place).read_bytes() == (study / "data/raw/data.csv").read_bytes()


@pytest.mark.parametrize("option", ["--dag", "--lint", "--list-rules", "--summary", "-np"])
def test_looking_changes_nothing(study, option):
    before = published(study)
    change(study, "[sleep, stress]", "[sleep]")
    plain = [sys.executable, "-m", "snakemake", "--directory", study]
    for command in ([*REGPIPE, "run", study, "--"], plain):
        done = subprocess.run([*command, option], cwd=ROOT, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        assert published(study) == before


def test_no_stale_table_stays_after_the_cache_is_deleted(study, tmp_path, workers):
    shutil.rmtree(study / "results/.cache")
    change(study, "    bootstrap: 100\n", "")
    change(study, "main:", "renamed:")
    run(study, workers=workers)
    fresh = write_study(tmp_path / "fresh")
    shutil.copy(study / "config/config.yaml", fresh / "config")
    run(fresh, workers=workers)
    assert {name: content for name, content in published(study).items() if "/kept/" not in name} == published(fresh)
