"""What to do about a failed check."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    check: str  # its key under [checks] in words.toml


def build(context: FitContext, check: str) -> View:
    return View(check)
