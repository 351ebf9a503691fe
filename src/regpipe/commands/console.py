"""Errors and progress in the terminal."""

import errno
import sys
import threading
import traceback

from regpipe.errors import RegpipeError, StudyError

_DOING = {
    "read": "Reading the data",
    "clean": "Cleaning",
    "score": "Scoring",
    "enter": "Fitting",
    "describe": "Describing",
    "assumptions": "Checking assumptions",
    "influence": "Checking influence",
    "hierarchical": "Fitting the steps",
    "select": "Selecting",
    "stability": "Repeating the selection",
    "probe": "Probing",
    "bootstrap": "Bootstrapping",
    "validate": "Validating",
    "predict": "Predicting",
    "groups": "Fitting within groups",
    "export_scores": "Saving scores",
    "export_cases": "Saving diagnostics",
    "figures": "Drawing figures",
    "section": "Writing",
    "results": "Saving results.json",
    "write_up": "Writing up",
    "layout": "Laying out pages",
    "archive": "Archiving",
}


def report_error(error: Exception) -> int:
    """Prints it, and gives the exit status. Only a fault of regpipe's own shows a traceback."""
    if isinstance(error, StudyError):
        from regpipe.study.load import describe_problems

        print(describe_problems(error), file=sys.stderr)
        return 2
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        print("The disk is full. Free some space and run again.", file=sys.stderr)
    elif isinstance(error, PermissionError):
        print(f"{error}. Close the file if it is open elsewhere, and check its permissions.", file=sys.stderr)
    elif isinstance(error, RegpipeError | OSError):
        print(error, file=sys.stderr)
    else:
        traceback.print_exception(error)
    return 1


class Progress:
    """One line that changes in a terminal, and a line for each step in a log."""

    def __init__(self, total: int) -> None:
        self.total, self.started = total, 0
        self._stream, self._lock = sys.stderr, threading.Lock()

    def step(self, rule: str, model: str) -> None:
        with self._lock:
            self.started += 1
            doing = _DOING.get(rule, f"Saving report.{rule}") + (f" ({model[:30]})" if model else "")
            line = f"[{self.started}/{max(self.total, self.started)}] {doing}"
            self._write(f"\r\x1b[K{line}" if self._stream.isatty() else f"{line}\n")

    def finish(self) -> None:
        self._write("\r\x1b[K" * self._stream.isatty())

    def _write(self, text: str) -> None:
        print(text, end="", file=self._stream, flush=True)
