"""regpipe watch."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from regpipe.commands.console import report_error
from regpipe.commands.running import cores, every_problem, make, open_session, print_summary
from regpipe.engine.session import Session
from regpipe.errors import StudyError
from regpipe.resources import RESULTS, ROOT, STUDY_FILE, TEMPLATES, files_under
from regpipe.study.files import named_files, spellings
from regpipe.study.load import load_study

_INTERVAL = 0.03  # seconds

State = dict[Path, tuple[int, ...] | None]


def watch_study(folder: Path) -> None:
    """The files are looked at by their paths. Notices from the system miss a swapped folder and the end of a link."""
    if not (folder / STUDY_FILE).is_file():
        load_study(folder)  # refuses, and says how to start
    with open_session(folder) as session:
        rules = sorted(path.stem for path in (ROOT / "workflow/scripts").glob("*.py"))
        session.workers.start(rules, min(cores(), 4), versatile=True)
        while True:
            before = _state(session.folder, [])  # first, so that an edit made while it is being read counts
            data = _data_files(session.folder)
            before = _state(session.folder, data) | before
            _run_once(session, folder)
            print("Watching for changes. Press Ctrl-C to stop.", file=sys.stderr, flush=True)
            _wait_for_a_change(session.folder, data, before)


def _data_files(folder: Path) -> list[Path]:
    with suppress(StudyError, OSError):
        return [file for path in named_files(load_study(folder).study).values() for file in spellings(folder, path)]
    return []


def _state(folder: Path, data: list[Path]) -> State:
    state: State = {}
    for file in [folder / STUDY_FILE, *data, *files_under(folder / TEMPLATES)]:
        try:
            found = file.stat()
        except OSError:
            state[file] = None
        else:
            state[file] = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return state


def _wait_for_a_change(folder: Path, data: list[Path], before: State) -> None:
    """And then until the files keep still, as a program may save in several steps."""
    latest = before
    while True:
        time.sleep(_INTERVAL)
        previous, latest = latest, _state(folder, data)
        if latest == previous != before:
            return


def _run_once(session: Session, shown: Path) -> None:
    started = time.perf_counter()
    try:
        with every_problem(session.folder):
            session.begin()
            if "html" in session.plan.study.formats and make(session, session.plan.of_rule("html")):
                seconds = time.perf_counter() - started
                print(f"{shown / RESULTS / 'report.html'} is ready after {seconds:.1f} s.", file=sys.stderr, flush=True)
            make(session)
            print_summary(session, shown)
    except Exception as error:
        report_error(error)
    finally:
        session.release()
