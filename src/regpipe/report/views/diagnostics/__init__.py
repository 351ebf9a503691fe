"""The Diagnostics section, which only puts its parts in order."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    pass


def build(context: FitContext) -> View:
    return View()
