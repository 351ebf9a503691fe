"""One run in one study folder: its lock, its plan and its jobs."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from regpipe.engine.events import CancelledError, Finished, MovedAside, OnEvent, Planned, Started, Waiting
from regpipe.engine.graph import Rule
from regpipe.engine.outputs import rescue
from regpipe.engine.places import kept_files, regpipe_writes_to
from regpipe.engine.plan import Job, Plan
from regpipe.engine.receipts import receipt_path
from regpipe.engine.shelf import clear_shelf
from regpipe.engine.subjects import Subject, subjects_of
from regpipe.engine.sweep import is_done, remove_leftovers, set_aside_strays, sweep, withdraw_reports
from regpipe.engine.task import Task
from regpipe.engine.workers import Workers
from regpipe.errors import Problems, RegpipeError, StudyError
from regpipe.names import quote
from regpipe.resources import CACHE, STUDY_FILE
from regpipe.study.files import data_file, named_files
from regpipe.study.overrides import Overrides, load_overridden
from regpipe.study.schema import Study

_LOCK_POLL = 0.3  # seconds


class Session:
    """One that is not writing only looks, or is one job of a run on another machine, and tidies nothing."""

    def __init__(
        self,
        folder: Path,
        workers: Workers,
        on_event: OnEvent,
        cancel: threading.Event,
        *,
        is_writing: bool,
        targets: Sequence[str] = (),
    ) -> None:
        self.folder = folder.resolve()
        self.failures: list[Exception] = []
        self.finished: list[Job] = []
        self._workers = workers
        self._on_event = on_event
        self._cancel = cancel
        self.is_writing = is_writing
        self._targets = targets
        self._lock = FileLock(self.folder / CACHE / "lock", thread_local=False)
        self._kept: set[Path] = set()  # as of the last time that the caller was told
        self._done: set[Job] = set()
        self.overrides: Overrides | None = None
        self.study: Study
        self.subject: Subject
        self.data_bytes: int
        self.plan: Plan

    def load(self, overrides: Overrides) -> None:
        """Takes the folder, and reads the study."""
        if overrides == self.overrides:
            return
        self.overrides = overrides
        is_study_folder = overrides or (self.folder / STUDY_FILE).exists() or (self.folder / CACHE).exists()
        if self.is_writing and is_study_folder and not self._lock.is_locked:
            self._take_the_folder()
        try:
            self._read_study(overrides)
        except (RegpipeError, OSError):
            if self._lock.is_locked:
                withdraw_reports(self.folder)
            raise

    def make_plan(self, rules: list[Rule]) -> None:
        self.plan = Plan(rules, self.subject)
        if self.is_writing:
            self._done = sweep(self.folder, self.plan)
            self._tell_what_was_kept()
            self._on_event(Planned(len(self._due(self._target_jobs()))))

    def outdated_jobs(self) -> set[Job]:
        return {job for job in self.plan.jobs if not is_done(self.folder, job)}

    def perform(self, job: Job, code: str) -> None:
        try:
            self._refuse_outdated_inputs(job)
            if self._cancel.is_set():
                raise CancelledError
            self._on_event(Started(job.rule.name, job.rule.doing, job.subject.settings.get("name", "")))
            self._workers.perform(Task.of(self.folder, job, code))
        except Exception as error:
            self.failures.append(error)
            with suppress(OSError):
                rescue(self.folder, job.fingerprint, job.published)
            raise
        self.finished.append(job)
        self._on_event(Finished(job.rule.name))

    def succeeded(self) -> None:
        if not self.is_writing:
            return
        clear_shelf(self.folder, self.study.formats)
        remove_leftovers(self.folder, self.plan)
        if self._done.union(self.finished).issuperset(self.plan.default_targets):
            set_aside_strays(self.folder)

    def close(self) -> None:
        if self._lock.is_locked:
            self._tell_what_was_kept()
            self._lock.release(force=True)

    def _take_the_folder(self) -> None:
        (self.folder / CACHE).mkdir(parents=True, exist_ok=True)
        if not self._try_the_lock():
            self._on_event(Waiting())
            while not self._try_the_lock():
                if self._cancel.is_set():
                    raise CancelledError
        self._kept = kept_files(self.folder)

    def _try_the_lock(self) -> bool:
        with suppress(Timeout):
            self._lock.acquire(timeout=_LOCK_POLL)
        return self._lock.is_locked

    def _read_study(self, overrides: Overrides) -> None:
        file = load_overridden(self.folder, overrides)
        self.study = file.study
        try:
            self.subject = subjects_of(self.folder, file.study, is_overridden=bool(overrides))
            _refuse_data_where_regpipe_writes(self.folder, file.study)
        except StudyError as error:
            raise file.placed(error) from None
        self.data_bytes = sum(
            data_file(self.folder, path).stat().st_size for path in self.subject.settings["checksums"]
        )

    def _target_jobs(self) -> list[Job]:
        named = [job for job in self.plan.jobs if job.rule.name in self._targets]
        named += [self.plan.by_output[target] for target in self._targets if target in self.plan.by_output]
        return named or self.plan.default_targets

    def _due(self, targets: list[Job]) -> set[Job]:
        """The jobs that Snakemake will run, to count progress by."""
        due: set[Job] = set()
        for job in self.plan.needed_for(targets):
            if job not in self._done or not due.isdisjoint(job.needs):
                due.add(job)
        return due

    def _refuse_outdated_inputs(self, job: Job) -> None:
        """On a cluster each job plans for itself, and may find a study that was edited after its inputs were made."""
        if not all((self.folder / receipt_path(needed.fingerprint)).exists() for needed in job.needs):
            raise RegpipeError("The study changed during the run. Run again.")

    def _tell_what_was_kept(self) -> None:
        kept = kept_files(self.folder)
        if newly_kept := sorted(kept - self._kept):
            self._on_event(MovedAside(newly_kept))
        self._kept = kept


def _refuse_data_where_regpipe_writes(folder: Path, study: Study) -> None:
    problems = Problems()
    for where, path in named_files(study).items():
        if regpipe_writes_to(folder, data_file(folder, path)):
            message = f"{quote(path)} is where regpipe writes, so a run would replace it. Copy it to data/raw."
            problems.add(message, *where)
    problems.raise_any()
