"""regpipe watch."""

import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from regpipe.commands.console import report_error, say
from regpipe.commands.process import ready_to_run
from regpipe.commands.progress import Progress
from regpipe.commands.running import print_summary
from regpipe.engine.events import CancelledError, Event, Finished
from regpipe.engine.launch import cores
from regpipe.engine.run import run
from regpipe.engine.workers import Workers
from regpipe.errors import StudyError
from regpipe.resources import RESULTS, STUDY_FILE, TEMPLATES, files_under
from regpipe.study.files import named_files, spellings
from regpipe.study.load import load_study

_INTERVAL = 0.03  # seconds

State = dict[Path, tuple[int, ...] | None]


def watch_study(folder: Path) -> None:
    """The files are looked at by their paths. Notices from the system miss a swapped folder and the end of a link."""
    if not (folder / STUDY_FILE).is_file():
        load_study(folder)  # refuses, and says how to start
    whole_path = folder.resolve()
    with ready_to_run() as cancel, closing(Workers()) as workers:
        workers.start(["numbers", "pages", "numbers", "numbers"][: max(2, cores())], versatile=True)
        while True:
            before = _state(whole_path, [])  # first, so that an edit made while it is being read counts
            data = _data_files(whole_path)
            before = _state(whole_path, data) | before
            _run_once(folder, workers, cancel)
            say("Watching for changes. Press Ctrl-C to stop.")
            _wait_for_a_change(whole_path, data, before, cancel)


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


def _wait_for_a_change(folder: Path, data: list[Path], before: State, cancel: threading.Event) -> None:
    """And then until the files keep still, as a program may save in several steps."""
    previous = before
    while not cancel.is_set():
        time.sleep(_INTERVAL)
        latest = _state(folder, data)
        if latest != before and latest == previous:
            return
        previous = latest
    raise CancelledError


def _run_once(folder: Path, workers: Workers, cancel: threading.Event) -> None:
    started = time.perf_counter()
    progress = Progress()

    def on_event(event: Event) -> None:
        progress(event)
        if event == Finished("html"):
            progress.say(f"{folder / RESULTS / 'report.html'} is ready after {time.perf_counter() - started:.1f} s.")

    try:
        with closing(progress):
            outcome = run(folder, on_event=on_event, cancel=cancel, workers=workers)
        print_summary(folder, outcome.study.formats)
    except CancelledError:
        raise
    except Exception as error:
        report_error(error)
