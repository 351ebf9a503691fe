"""Warm worker processes behind Snakemake's threads, so that each library is imported once and on a core of its own."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from regpipe.engine.task import Task, script
from regpipe.errors import RegpipeError

# How long a job waits for the worker that has its libraries, before it takes one that must import them.
_PATIENCE = 0.3
_PAGE_RULES = ("section", "write_up", "layout", "html")
_LATE_RULES = ("figures", "docx")  # these run beside the layout, so loading them early would only delay it
# One thread each: the workers already fill the cores, and sums then do not depend on how many there are.
_THREAD_SETTINGS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def speciality(rule: str) -> str:
    return "pages" if rule in _PAGE_RULES else "numbers"


def collect_garbage_rarely() -> None:
    """Imports and page layout build millions of objects that all stay alive, and looking them over is wasted."""
    gc.set_threshold(1_000_000, 20, 20)


class _Worker:
    def __init__(self, kind: str, warm_rules: list[str]) -> None:
        self.kinds, self.busy = {kind}, False
        os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
        os.environ["MPLBACKEND"] = "agg"  # a notebook sets its own, which may not be installed here
        can_fork = sys.platform == "linux" and threading.active_count() == 1 and "numpy" not in sys.modules
        context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, warm_rules), daemon=True)
        self.process.start()
        theirs.close()


class Workers:
    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._changed = threading.Condition()

    def start(self, rules: Iterable[str], most: int, *, versatile: bool) -> None:
        """Starts importing what these rules need, while Snakemake itself is still loading.

        In a short run each worker imports only its own share. In a long one it pays for all to be ready for any job.
        """
        rules = list(dict.fromkeys(rules))
        kinds = list(dict.fromkeys(map(speciality, rules)))
        for kind in [*kinds, *kinds[:1] * (most - len(kinds))][len(self._workers) :]:
            own = [rule for rule in rules if speciality(rule) == kind and rule not in _LATE_RULES]
            self._workers.append(_Worker(kind, list(dict.fromkeys([*own, *rules * versatile]))))
            self._workers[-1].kinds.update(kinds * versatile)

    def perform(self, task: Task) -> None:
        worker = self._take(speciality(task.job.rule))
        try:
            worker.connection.send(task)
            error = worker.connection.recv()
        except (EOFError, OSError):
            with self._changed:
                self._workers.remove(worker)
            raise RegpipeError(
                f"The {task.job.rule} step was stopped from outside, perhaps for lack of memory."
            ) from None
        with self._changed:
            worker.busy = False
            self._changed.notify_all()
        if error is not None:
            raise error

    def _take(self, kind: str) -> _Worker:
        def idle(wanted: str | None) -> _Worker | None:
            return next((w for w in self._workers if not w.busy and (wanted is None or wanted in w.kinds)), None)

        with self._changed:
            if any(kind in worker.kinds for worker in self._workers):
                self._changed.wait_for(lambda: idle(kind), _PATIENCE)
            if (worker := idle(kind) or idle(None)) is None:
                self._workers.append(worker := _Worker(kind, []))
            worker.busy = True
            worker.kinds.add(kind)
            return worker

    def stop(self) -> None:
        for worker in self._workers:
            worker.process.kill()
        for worker in self._workers:
            worker.process.join()
        self._workers = []


def _serve(connection: Connection, warm_rules: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_garbage_rarely()
    with suppress(EOFError, BrokenPipeError):
        while True:
            while warm_rules and not connection.poll():
                with suppress(Exception):  # the job itself will meet the same error and report it
                    _warm(warm_rules.pop(0))
            connection.send(_attempt(connection.recv()))
            if arrow := sys.modules.get("pyarrow"):
                arrow.default_memory_pool().release_unused()


def _warm(rule: str) -> None:
    """Imports the rule's script, and whatever that would load on first use."""
    script(rule)
    if rule == "enter":
        import_module("regpipe.analysis.pipeline")
        import_module("scipy.special")
    elif rule == "read":
        import_module("regpipe.data.readers.delimited")
    elif rule == "layout":
        import_module("regpipe.render.pages").rehearse()


def _attempt(task: Task) -> Exception | None:
    try:
        task.perform()
    except (RegpipeError, OSError) as error:
        return error
    except Exception:
        return RuntimeError(f"The {task.job.rule} step failed:\n{traceback.format_exc()}")
    return None


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
