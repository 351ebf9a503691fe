"""How one computed variable was made."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.computing.definer import Definition


@dataclass(frozen=True)
class View:
    definition: Definition
    is_in_a_table: bool  # and so no sentence


def build(context: FitContext, definition: Definition, is_in_a_table: bool = False) -> View:
    return View(definition, is_in_a_table)
