"""Real kills, full disks and rival runs."""

import os
import pickle
import shlex
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from regpipe.engine import storage
from support import MODEL, REGPIPE, edit, published, regpipe, write_study

STUDY = MODEL + "    bootstrap: 200\n    selection: {methods: backward, resamples: 20}\n"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("undisturbed"), STUDY)
    regpipe("run", folder)
    return published(folder)


def start(folder):
    return subprocess.Popen([*REGPIPE, "run", folder], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def assert_all_end(processes):
    deadline = time.monotonic() + 20
    while alive := [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]:
        assert time.monotonic() < deadline, alive
        time.sleep(0.05)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_run_stopped_again_and_again_recovers(tmp_path, undisturbed, stop):
    folder = write_study(tmp_path, STUDY)
    for moment in ("Cleaning", "Checking", "Drawing", "Laying out"):
        with start(folder) as run:
            assert any(moment in line for line in run.stdout)
            workers = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(stop)
            assert run.wait() != 0
        assert workers
        assert_all_end(workers)
        assert published(folder).items() <= undisturbed.items()
    regpipe("run", folder)
    assert published(folder) == undisturbed
    assert not list((folder / "results/.cache/partial").iterdir())


def test_a_killed_worker_is_reported(tmp_path):
    with start(write_study(tmp_path, STUDY)) as run:
        assert any("Fitting" in line for line in run.stdout)
        for worker in psutil.Process(run.pid).children():
            worker.kill()
        assert "stopped from outside" in run.stdout.read()
        assert run.wait() == 1


def test_two_runs_in_one_folder(tmp_path, undisturbed):
    folder = write_study(tmp_path, STUDY)
    with start(folder) as first, start(folder) as second:
        said = first.stdout.read() + second.stdout.read()
    assert (first.returncode, second.returncode) == (0, 0)
    assert said.count("Nothing to do") == 1
    assert published(folder) == undisturbed


def test_a_full_disk_leaves_no_report(tmp_path):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("needs a small file system of its own, which this system does not let us mount")
    folder, run = write_study(tmp_path, STUDY), shlex.join([*REGPIPE, "run"])
    (folder / "results").mkdir()
    script = f"""mount -t tmpfs -o size=1200k none results
        {run}; echo "status $?"; ls results/report.pdf
        mount -o remount,size=50m results
        {run} >/dev/null 2>&1; echo "status $?"; cp results/report.pdf ."""
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=folder, capture_output=True, text=True)
    assert done.stdout.split("\n")[:2] == ["status 1", "status 0"]
    assert "The disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert (folder / "report.pdf").read_bytes().rstrip().endswith(b"%%EOF")


def test_another_folder_day_and_core_count_give_the_same_bytes(tmp_path, undisturbed):
    folder = write_study(tmp_path / "my {study} é", STUDY)
    elsewhere = os.environ | {"TZ": "Pacific/Kiritimati", "PYTHONHASHSEED": "5", "LC_ALL": "C"}
    regpipe("run", folder, "--", "--cores", "1", env=elsewhere)
    assert published(folder) == undisturbed


def test_a_cluster_executor_gives_the_same_results(tmp_path):
    here, there = (write_study(tmp_path / name, MODEL + "formats: []\ncase_data: false") for name in ("here", "there"))
    regpipe("run", here)
    executor = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", "bash", "--jobs", "4"]
    on_path = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    said = regpipe(
        "run", there, "--", "results/results.json", *executor, "--seconds-between-status-checks", "1", env=on_path
    )
    assert "remote nodes: 4" in said
    assert (there / "results/results.json").read_bytes() == (here / "results/results.json").read_bytes()


def test_a_stored_result_cannot_run_code(tmp_path):
    pickled = pickle.dumps(os.getcwd)
    (tmp_path / "bad.pkl").write_bytes(struct.pack("<2Q", 0, len(pickled)) + pickled)
    with pytest.raises(pickle.UnpicklingError):
        storage.load(tmp_path / "bad.pkl")


def test_watch_follows_edits_and_survives_errors(tmp_path):
    folder = write_study(tmp_path, MODEL + "formats: [html]")
    with subprocess.Popen(
        [*REGPIPE, "watch", folder], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:

        def next_run():
            lines = []
            while "Watching" not in (line := run.stdout.readline()):
                assert line
                lines.append(line)
            return "".join(lines)

        try:
            assert "In 80 cases, sleep and stress" in next_run()
            edit(folder / "config/config.yaml", "stress", "sit")
            assert 'Did you mean "site"' in next_run()
            edit(folder / "config/config.yaml", "sit]", "site]")
            assert "In 80 cases, sleep and site" in next_run()
            edit(folder / "data/raw/data.csv", "P001,7", "P001,8")
            assert "report.html is ready" in next_run()
        finally:
            workers = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(signal.SIGINT)
    assert_all_end(workers)
