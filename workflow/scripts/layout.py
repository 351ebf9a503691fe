"""Lays out the PDF's pages."""

from regpipe.engine.fingerprints import TemplateFiles
from regpipe.render.gaps import PagesWithGaps
from regpipe.render.pages import lay_out
from regpipe.report.document import Document
from regpipe.report.words import stylesheet


def run(document: Document, *, style: TemplateFiles) -> PagesWithGaps:
    return lay_out(document, stylesheet(style.folder))
