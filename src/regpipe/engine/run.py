"""Running a study. It prints nothing and never exits: it sends events, and returns or raises."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from regpipe.engine.attach import STARTED_BY
from regpipe.engine.events import CancelledError, OnEvent
from regpipe.engine.launch import is_only_looking, run_snakemake
from regpipe.engine.session import Session
from regpipe.engine.warming import remember_study, warm_workers
from regpipe.engine.workers import Workers
from regpipe.errors import RegpipeError, StudyError
from regpipe.study.overrides import NO_OVERRIDES
from regpipe.study.schema import Study

_CANCEL_POLL = 0.02  # seconds
_WINDING_DOWN = 3  # seconds that a cancelled Snakemake is given; on a cluster it would wait for its jobs
_ELSEWHERE = {"--executor", "--profile"}


@dataclass(frozen=True)
class Outcome:
    study: Study
    ran: list[tuple[str, str]]  # the rule of each job, and the folder of its model or fit
    only_looked: bool


def run(
    folder: Path,
    targets: Sequence[str] = (),
    on_event: OnEvent = lambda event: None,
    cancel: threading.Event | None = None,
    *,
    arguments: Sequence[str] = (),
    workers: Workers | None = None,
) -> Outcome:
    """Makes these files or rules, or else the whole study. Events come from several threads.

    `arguments` go to Snakemake, which then speaks for itself. `workers` that are passed in stay warm for another run.
    Snakemake changes the working folder while it runs, so a process has one run at a time.
    """
    cancel = cancel or threading.Event()
    only_looking = is_only_looking(arguments)
    with ExitStack() as stack:
        workers = workers or stack.enter_context(closing(Workers()))
        session = Session(folder, workers, on_event, cancel, is_writing=not only_looking, targets=targets)
        stack.callback(session.close)
        try:
            # Only Snakemake can say what its arguments override. But it would create a folder that is missing.
            if not arguments or not folder.is_dir():
                session.load(NO_OVERRIDES)
                warm_workers(workers, session)
            elif not only_looking and not _ELSEWHERE & set(arguments):
                workers.start(["numbers", "pages"])
            complaints = _make(session, workers, targets, arguments, cancel)
        except StudyError:
            _raise_every_problem(session)
            raise
        if complaints:
            _raise_every_problem(session)  # a refusal on another machine comes back as a bare failure
            raise RegpipeError("\n".join(complaints))
        if not only_looking and not arguments:
            remember_study(session)
    return Outcome(session.study, [(job.rule.name, job.subject.folder) for job in session.finished], only_looking)


def _make(
    session: Session, workers: Workers, targets: Sequence[str], arguments: Sequence[str], cancel: threading.Event
) -> list[str]:
    """Raises a failure of regpipe's own, and otherwise gives Snakemake's complaints."""
    complaints: list[str] = []

    def speaks() -> bool:
        """A failure of regpipe's own is raised to the caller, in better words."""
        return bool(arguments) and not session.failures

    def in_its_own_thread() -> None:
        STARTED_BY.set(session)
        try:
            complaints.extend(run_snakemake(session.folder, targets, arguments, speaks))
        except Exception as error:
            session.failures.append(error)

    # On the main thread, Snakemake would take over SIGTERM and never give it back.
    snakemake = threading.Thread(target=in_its_own_thread, daemon=True)
    snakemake.start()
    while snakemake.is_alive() and not cancel.is_set():
        snakemake.join(_CANCEL_POLL)
    if cancel.is_set():
        workers.close()  # which is safe, as no file is ever half written
        snakemake.join(_WINDING_DOWN)
        raise CancelledError
    if session.failures:
        raise session.failures[0]
    return complaints


def _raise_every_problem(session: Session) -> None:
    """A run stops at its first refusal. This lists all of them, as regpipe check does."""
    from regpipe.analysis.checking import check_study

    if session.overrides is not None:
        check_study(session.folder, session.overrides)
