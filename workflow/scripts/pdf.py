"""Writes report.pdf."""

from collections import ChainMap
from pathlib import Path

from regpipe.engine.fingerprints import TemplateFiles
from regpipe.render.pdf import write_pdf
from regpipe.report.document import Document
from regpipe.report.words import stylesheet


def run(document: Document, images: dict[str, dict[str, bytes]], *, style: TemplateFiles, pdf: Path) -> None:
    write_pdf(pdf, document, stylesheet(style.folder), dict(ChainMap(*images.values())))
