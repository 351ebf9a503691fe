"""regpipe watch."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import watchfiles

from regpipe.commands.console import report_error
from regpipe.commands.running import cores, every_problem, make, open_session, print_summary
from regpipe.errors import StudyError
from regpipe.resources import RESULTS, ROOT, STUDY_FILE, TEMPLATES
from regpipe.study.files import named_files
from regpipe.study.load import load_study
from regpipe.workflow.session import Session


def watch_study(folder: Path) -> None:
    if not (folder / STUDY_FILE).is_file():
        load_study(folder)  # refuses, and says how to start
    with open_session(folder) as session:
        rules = sorted(path.stem for path in (ROOT / "workflow/scripts").glob("*.py"))
        session.workers.start(rules, min(cores(), 4), versatile=True)
        while True:
            _watch_until_other_files_are_named(session, folder)


def _data_files(folder: Path) -> set[Path] | None:
    with suppress(StudyError):
        paths = named_files(load_study(folder).study).values()
        return {(folder / Path(path.replace("\\", "/")).expanduser()).resolve() for path in paths}
    return None


def _watch_until_other_files_are_named(session: Session, shown: Path) -> None:
    folder = session.folder
    files = _data_files(folder) or set()

    def matters(_change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        return path in files or path == folder / STUDY_FILE or path.is_relative_to(folder / TEMPLATES)

    # Editors save by renaming, so it is the folders that are watched. The first, empty, batch starts the first run.
    outside = {file.parent for file in files if not file.is_relative_to(folder) and file.parent.is_dir()}
    batches = watchfiles.watch(folder, *outside, watch_filter=matters, step=20, rust_timeout=200, yield_on_timeout=True)
    for number, changes in enumerate(batches):
        if changes and _data_files(folder) not in (None, files):
            return
        if changes or not number:
            _run_once(session, shown)
            print("Watching for changes. Press Ctrl-C to stop.", file=sys.stderr, flush=True)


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
