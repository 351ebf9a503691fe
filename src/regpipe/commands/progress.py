"""A run's events in the terminal."""

import sys
import threading

from regpipe.commands.console import say
from regpipe.engine.events import Event, MovedAside, Planned, Started, Waiting

_CLEAR_LINE = "\r\x1b[K"


class Progress:
    """One line that changes in a terminal, and a line for each step in a log."""

    def __init__(self, *, shows_steps: bool = True) -> None:
        self._shows_steps = shows_steps
        self._due = 0
        self._started = 0
        self._lock = threading.Lock()

    def __call__(self, event: Event) -> None:
        with self._lock:
            match event:
                case Planned():
                    self._due = event.due
                case Started() if self._shows_steps:
                    self._step(event)
                case Waiting() | MovedAside():
                    self.say(str(event))

    def say(self, text: str) -> None:
        self.close()
        say(text)

    def close(self) -> None:
        if sys.stderr.isatty():
            say(_CLEAR_LINE, end="")

    def _step(self, event: Started) -> None:
        self._started += 1
        line = f"[{self._started}/{max(self._due, self._started)}] {event.doing}"
        if event.model:
            line += f" ({event.model[:30]})"
        if sys.stderr.isatty():
            say(_CLEAR_LINE + line, end="")
        else:
            say(line)
