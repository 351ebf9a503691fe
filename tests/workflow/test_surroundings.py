"""Odd computers, and folders that change under regpipe's feet."""

import ast
import os
import re
import signal
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from importlib.metadata import packages_distributions

import psutil

from support import MODEL, REGPIPE, ROOT, edit, regpipe, survey, write_study


def test_control_characters_no_home_and_jupyters_backend(tmp_path):
    data = survey()
    data["who"] += "\x0b"
    data["site"] = data.site.replace("east", "ea\x01st")
    body = MODEL.replace("stress", "site") + 'identify: reports\ntitle: "A\\x02 title"'
    folder = write_study(tmp_path / "study", body, data, settings="id: who")
    (tmp_path / "file").touch()  # even root can make no folder inside it
    odd = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))}
    odd |= {"HOME": str(tmp_path / "file"), "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    regpipe("run", folder, env=odd)
    assert {path.suffix for path in (folder / "results").glob("report.*")} == {".pdf", ".html", ".docx"}


def test_a_bad_snakemake_profile_is_named(tmp_path):
    said = regpipe("run", write_study(tmp_path), status=1, env=os.environ | {"SNAKEMAKE_PROFILE": "nowhere"})
    assert "SNAKEMAKE_PROFILE is set to nowhere" in said


@contextmanager
def watching(folder):
    """Gives a function that waits for the next run. On leaving, SIGTERM must end every process."""
    with subprocess.Popen([*REGPIPE, "watch", folder], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:

        def next_run():
            lines = []
            while b"Watching" not in (line := run.stdout.readline()):
                assert line
                lines.append(line)
            return b"".join(lines).decode()

        try:
            yield next_run
            workers = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(signal.SIGTERM)
            run.wait(20)
            alive = psutil.wait_procs(workers, 5)[1]
            assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
        finally:
            run.kill()


def test_watch_follows_a_linked_study_file_and_a_swapped_data_folder(tmp_path):
    folder = write_study(tmp_path / "study", MODEL + "formats: []")
    real = (folder / "config/config.yaml").rename(tmp_path / "real.yaml")
    (folder / "config/config.yaml").symlink_to(real)
    with watching(folder) as next_run:
        assert "In 80 cases, sleep and stress" in next_run()
        edit(real, "stress", "site")
        assert "In 80 cases, sleep and site" in next_run()
        for cases in (50, 60):
            newer = write_study(tmp_path / f"with {cases}", data=survey(cases))
            (folder / "data").rename(tmp_path / f"before {cases}")
            (newer / "data").rename(folder / "data")
            assert f"In {cases} cases" in next_run()


def test_every_imported_library_is_declared():
    def normal(name):
        return re.sub(r"[-_.]+", "-", name).lower()

    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    declared = {normal(re.match(r"[\w.-]+", requirement)[0]) for requirement in requirements}
    imported = set()
    for file in [*ROOT.glob("src/**/*.py"), *ROOT.glob("workflow/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    owners = packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"regpipe"}
    assert [name for name in sorted(libraries) if not declared & set(map(normal, owners[name]))] == []
