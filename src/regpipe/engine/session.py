"""One run in one study folder: its lock, its plan, its workers, and what the Snakefile asks of them."""

import atexit
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from regpipe.engine.launch import is_only_looking
from regpipe.engine.outputs import clear_outdated, is_own_place, kept_files, rescue, set_aside_strays, sweep
from regpipe.engine.plan import CACHE, Job, Plan
from regpipe.engine.task import Task
from regpipe.engine.workers import Workers
from regpipe.errors import Problems, RegpipeError, StudyError
from regpipe.names import listing, quote
from regpipe.resources import RESULTS, STUDY_FILE
from regpipe.study.files import data_file, named_files
from regpipe.study.load import describe_problems, load_study, with_lines
from regpipe.study.schema import Study

_ONCE = ("results", "pdf", "html", "docx", "archive")  # rules with an output of a fixed name, and so no wildcard


class Session:
    active: "Session | None" = None  # set by regpipe's own commands, which start before Snakemake does

    def __init__(self, folder: Path) -> None:
        self.folder, self.workers = folder.resolve(), Workers()
        self.failures: list[Exception] = []
        self._console = sys.stderr  # as it is before Snakemake is hushed
        self.on_job: Callable[[Job], None] = lambda job: None
        self._lock = FileLock(self.folder / CACHE / "lock", thread_local=False)
        self._kept: set[Path] | None = None  # as of the last time that the user was told
        self.plan: Plan

    def begin(self, *, writing: bool = True) -> None:
        """Plans the run. One that will write first takes the folder and clears away what is out of date."""
        self.failures = []
        writing = writing and ((self.folder / STUDY_FILE).exists() or (self.folder / CACHE).exists())
        if writing:
            self._acquire()
            self._kept = kept_files(self.folder)
        plan = None
        try:
            file = load_study(self.folder)
            try:
                self.plan = Plan(self.folder, file.study)
                _refuse_data_in_own_places(self.folder, file.study)
                plan = self.plan
            except StudyError as error:
                raise with_lines(error, file.lines) from None
        finally:
            if writing:
                sweep(self.folder, plan)
                self._tell_what_was_kept()

    def _tell_what_was_kept(self) -> None:
        if self._kept is None:
            return
        before, self._kept = self._kept, kept_files(self.folder)
        if names := [path.as_posix() for path in sorted(self._kept - before)]:
            print(f"Moved aside, as not what regpipe last wrote in {RESULTS}: {listing(names)}", file=self._console)

    def _acquire(self) -> None:
        (self.folder / CACHE).mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0.3)
        except Timeout:
            print("Waiting for another run in this folder to finish.", file=sys.stderr)
            self._lock.acquire()

    def release(self) -> None:
        self._tell_what_was_kept()
        self._kept = None
        self._lock.release(force=True)

    def close(self) -> None:
        self.workers.stop()
        self.release()

    def pending(self, targets: list[Job]) -> list[Job]:
        """The jobs that Snakemake will run for these targets, to warm workers and count progress by."""
        wanted = set(targets)
        for job in reversed(self.plan.jobs.values()):
            wanted.update(job.inputs if job in wanted else ())
        due: dict[Job, None] = {}
        for job in self.plan.jobs.values():
            if job in wanted and (any(own in due for own in job.inputs) or not (self.folder / job.path).exists()):
                due[job] = None
        return list(due)

    # What follows is the vocabulary of the Snakefile.

    def targets(self) -> list[str]:
        return [job.path.as_posix() for job in self.plan.targets]

    def stored(self, rule: str) -> str:
        return self.plan.of_rule(rule)[0].path.as_posix() if rule in _ONCE else f"{CACHE.as_posix()}/{rule}/{{job}}.pkl"

    def logged(self, rule: str) -> str:
        return self.stored(rule).removesuffix(".pkl") + ".log"

    def needs(self, rule: str) -> Callable[[Any], list[str]]:
        pattern = self.stored(rule)
        return lambda wildcards: [job.path.as_posix() for job in self._job(pattern.format(**wildcards)).inputs]

    def memory(self, rule: str) -> int:
        """Megabytes to ask of a cluster: generous for the libraries, and growing with the data or the pages."""
        if rule in ("write_up", "layout", "pdf", "html", "docx", "results"):
            return 1000 + (150 if self.plan.full else 20) * len(self.plan.of_rule("enter"))
        return 1000 + 30 * self.plan.data_bytes // 1_000_000

    def perform(self, output: str) -> None:
        job = self._job(str(output))
        self.on_job(job)
        try:
            self.workers.perform(Task.of(self.plan, job))
        except Exception as error:
            self.failures.append(error)
            with suppress(OSError):
                rescue(self.folder, job)
            raise

    def succeeded(self) -> None:
        clear_outdated(self.folder, self.plan)
        if not self.pending(self.plan.targets):
            set_aside_strays(self.folder)

    def _job(self, path: str) -> Job:
        if path not in self.plan.jobs:
            raise RegpipeError("The study changed during the run. Run again.")
        return self.plan.jobs[path]


def _refuse_data_in_own_places(folder: Path, study: Study) -> None:
    problems = Problems()
    for where, path in named_files(study).items():
        if is_own_place(folder, data_file(folder, path)):
            problems.add(
                f"{quote(path)} is where regpipe writes, so a run would replace it. Copy it to data/raw.", *where
            )
    problems.raise_any()


def attach(workflow: Any) -> Session:
    """The session of the command that started Snakemake, or else a new one, as under plain snakemake."""
    if Session.active:
        return Session.active
    session = Session(Path.cwd())
    atexit.register(session.close)
    try:
        session.begin(writing=workflow.is_main_process and not is_only_looking(sys.argv[1:]))
    except StudyError as error:
        print(describe_problems(error), file=sys.stderr)
        sys.exit(2)
    return session
