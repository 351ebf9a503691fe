"""The words of a table of checks."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.verdicts.checks import Status


@dataclass(frozen=True)
class View:
    stressed: Status  # the verdict that is printed in bold


def build(context: FitContext) -> View:
    return View(stressed=Status.FAILED)
