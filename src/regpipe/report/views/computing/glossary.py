"""What a reader must be told to follow some definitions."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.computing.definer import Glossary


@dataclass(frozen=True)
class View:
    glossary: Glossary


def build(context: FitContext, glossary: Glossary) -> View:
    return View(glossary)
