"""Preparing the process for a run: its signals, its garbage collector and its cache folder."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from regpipe.commands.console import say
from regpipe.engine.events import CancelledError
from regpipe.engine.workers import collect_garbage_rarely


@contextmanager
def ready_to_run() -> Iterator[threading.Event]:
    """Gives the event that Ctrl-C sets. A second Ctrl-C ends the process at once."""
    cancel = threading.Event()
    received: list[int] = []

    def interrupted(number: int, _frame: Any) -> None:
        if received:
            os._exit(128 + number)
        received.append(number)
        cancel.set()

    collect_garbage_rarely()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, interrupted)
    try:
        with _writable_cache_folder():
            yield cancel
    except CancelledError as error:
        say(f"\n{error}")
        raise SystemExit(128 + received[0]) from None


@contextmanager
def _writable_cache_folder() -> Iterator[None]:
    """Snakemake and the font libraries keep caches in the home folder, which some servers do not let users write to."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111  (never raises)
    with ExitStack() as temporary:
        try:
            (cache / "snakemake").mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=cache / "snakemake").close()
        except OSError:
            substitute = temporary.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            os.environ["XDG_CACHE_HOME"] = substitute
            os.environ["MPLCONFIGDIR"] = substitute
        yield
