"""Warm worker processes behind Snakemake's threads, so that each library is imported once and on a core of its own."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from contextlib import suppress
from importlib import import_module
from itertools import chain
from multiprocessing.connection import Connection
from typing import Any

from regpipe.engine.events import CancelledError
from regpipe.engine.task import Task, function_in
from regpipe.errors import RegpipeError

# How long a job waits for the worker that has its libraries, before it takes one that must import them.
_PATIENCE = 0.3
_PAGE_RULES = ("section", "write_up", "layout", "html")
# What each kind of worker imports while it waits. Figures and Word come later, and would only delay the first jobs.
_EARLY_CODE = {
    "numbers": [
        "regpipe.data.readers.delimited",
        "regpipe.stages.preparation.cleaned",
        "regpipe.stages.preparation.results",
        "scipy.stats",
    ],
    "pages": [f"workflow/scripts/{rule}.py" for rule in _PAGE_RULES],
}
_LATE_CODE = [f"workflow/scripts/{rule}.py" for rule in ("figures", "docx", "pdf")]
# One thread each: the workers already fill the cores, and sums then do not depend on how many there are.
_THREAD_SETTINGS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def speciality(rule: str) -> str:
    """Gathering leads to the first page, and should not wait behind the figures."""
    return "pages" if rule in (*_PAGE_RULES, "gather") else "numbers"


def collect_garbage_rarely() -> None:
    """Imports and page layout build millions of objects that all stay alive, and looking them over is wasted."""
    gc.set_threshold(1_000_000, 20, 20)


class _Worker:
    def __init__(self, kinds: set[str], warm_code: list[str]) -> None:
        self.kinds = kinds
        self.is_busy = False
        can_fork = sys.platform == "linux" and threading.active_count() == 1 and "numpy" not in sys.modules
        context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, warm_code), daemon=True)
        self.process.start()
        theirs.close()


class Workers:
    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._changed = threading.Condition()
        self._is_closed = False

    def start(self, kinds: list[str], *, versatile: bool = False) -> None:
        """A worker of each kind, unless so many are there, which starts importing at once.

        In a short run each imports only its share. In a long one it pays for all to be ready for any job.
        """
        every_code = [*chain.from_iterable(_EARLY_CODE.values()), *_LATE_CODE]
        for kind in kinds[len(self._workers) :]:
            if versatile:
                self._workers.append(_Worker(set(_EARLY_CODE), list(dict.fromkeys(_EARLY_CODE[kind] + every_code))))
            else:
                self._workers.append(_Worker({kind}, _EARLY_CODE[kind]))

    def perform(self, task: Task) -> None:
        worker = self._take(speciality(task.rule))
        try:
            worker.connection.send(task)
            error = worker.connection.recv()
        except (EOFError, OSError):
            with self._changed, suppress(ValueError):  # gone already if all were closed
                self._workers.remove(worker)
            raise RegpipeError(f"The {task.rule} step was stopped from outside, perhaps for lack of memory.") from None
        with self._changed:
            worker.is_busy = False
            self._changed.notify_all()
        if error is not None:
            raise error

    def close(self) -> None:
        with self._changed:
            workers = self._workers
            self._workers = []
            self._is_closed = True
            self._changed.notify_all()
        for worker in workers:
            worker.process.kill()
        for worker in workers:
            worker.process.join()

    def _take(self, kind: str) -> _Worker:
        with self._changed:
            if any(kind in worker.kinds for worker in self._workers):
                self._changed.wait_for(lambda: self._is_closed or self._idle(kind), _PATIENCE)
            if self._is_closed:
                raise CancelledError
            worker = self._idle(kind) or self._idle(None)
            if worker is None:
                worker = _Worker(set(), [])
                self._workers.append(worker)
            worker.is_busy = True
            worker.kinds.add(kind)
            return worker

    def _idle(self, kind: str | None) -> _Worker | None:
        idle = (worker for worker in self._workers if not worker.is_busy)
        return next((worker for worker in idle if kind is None or kind in worker.kinds), None)


def _serve(connection: Connection, warm_code: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
    os.environ["MPLBACKEND"] = "agg"  # a notebook sets its own, which may not be installed here
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_garbage_rarely()
    waiting_code = deque(warm_code)
    with suppress(EOFError, BrokenPipeError):
        while True:
            while waiting_code and not connection.poll():
                with suppress(Exception):  # the job itself will meet the same error and report it
                    _warm(waiting_code.popleft())
            connection.send(_attempt(connection.recv()))
            if arrow := sys.modules.get("pyarrow"):
                arrow.default_memory_pool().release_unused()


def _warm(code: str) -> None:
    if not code.endswith(".py"):
        import_module(code)
        return
    function_in(code)
    if code.endswith("layout.py"):
        import_module("regpipe.render.pages").rehearse()


def _attempt(task: Task) -> Exception | None:
    try:
        task.perform()
    except (RegpipeError, OSError) as error:
        return error
    except Exception:
        return RuntimeError(f"The {task.rule} step failed:\n{traceback.format_exc()}")
    return None


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
