"""regpipe run and regpipe archive."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from regpipe.commands.console import Progress
from regpipe.engine.launch import cache_folder, is_only_looking, run_snakemake
from regpipe.engine.plan import Job
from regpipe.engine.session import Session
from regpipe.engine.workers import collect_garbage_rarely
from regpipe.errors import RegpipeError, StudyError
from regpipe.resources import RESULTS

_JOBS_PER_WORKER = 12
_LARGE_DATA_BYTES = 30_000_000
_MOST_SUMMARY_LINES = 40
_ELSEWHERE = {"--executor", "--profile"}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_session(folder: Path) -> Iterator[Session]:
    session = Session.active = Session(folder)
    parent = os.getpid()

    def interrupted(number: int, _frame: Any) -> None:
        if os.getpid() == parent:  # stopping at once is safe, as no file is ever half written
            session.workers.stop()
            with suppress(OSError):
                os.write(2, b"\nStopped.\n")
        os._exit(128 + number)

    collect_garbage_rarely()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, interrupted)
    try:
        with cache_folder():
            yield session
    finally:
        session.close()
        Session.active = None


@contextmanager
def every_problem(folder: Path) -> Iterator[None]:
    """A run stops at its first refusal. This lists all of them, as regpipe check does."""
    try:
        yield
    except StudyError:
        _check(folder)
        raise


def _check(folder: Path) -> None:
    from regpipe.analysis.checking import check_study

    check_study(folder)


def make(session: Session, jobs: list[Job] | None = None, arguments: Sequence[str] = ()) -> int:
    """Makes these jobs, or the whole study. Gives the number that ran."""
    pending = session.pending(jobs or session.plan.targets)
    if not (_ELSEWHERE & set(arguments) or is_only_looking(arguments)):
        is_long = session.plan.data_bytes > _LARGE_DATA_BYTES and any(job.rule == "enter" for job in pending)
        most = min(cores(), len(pending) // _JOBS_PER_WORKER)
        session.workers.start((job.rule for job in pending), most, versatile=is_long)
    progress = Progress(len(pending))
    if not arguments:
        session.on_job = lambda job: progress.step(job.rule, job.model)
    said = run_snakemake(session.folder, cores(), [job.path.as_posix() for job in jobs or []], arguments)
    progress.finish()
    if session.failures:
        raise session.failures[0]
    if said is not None:
        _check(session.folder)  # a refusal on another machine comes back as a bare failure
        raise RegpipeError(f"{said}Snakemake could not finish the run.")
    return progress.started


def print_summary(session: Session, folder: Path) -> None:
    summary = folder / RESULTS / "summary.txt"
    lines = summary.read_text("utf-8").splitlines() if summary.exists() else []
    if len(lines) > _MOST_SUMMARY_LINES:
        lines[_MOST_SUMMARY_LINES:] = [f"The rest is in {summary}"]
    reports = [folder / RESULTS / f"report.{kind}" for kind in session.plan.study.formats]
    files = [f"Report: {report}" for report in reports if report.exists()]
    print(*lines, "", *files, sep="\n", flush=True)


def run_study(folder: Path, arguments: Sequence[str]) -> None:
    only_looking = is_only_looking(arguments)
    with open_session(folder) as session, every_problem(folder):
        session.begin(writing=not only_looking)
        if not make(session, arguments=arguments) and not arguments:
            print("Nothing to do: everything is up to date.", file=sys.stderr)
        if not only_looking:
            print_summary(session, folder)


def archive_study(folder: Path, arguments: Sequence[str]) -> None:
    with open_session(folder) as session, every_problem(folder):
        session.begin(writing=not is_only_looking(arguments))
        make(session, session.plan.of_rule("archive"), arguments)
        if (contents := folder / RESULTS / "archive-contents.txt").exists():
            print(contents.read_text("utf-8"), f"Archive: {folder / RESULTS / 'archive.zip'}", sep="\n")
