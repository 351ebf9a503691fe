"""Writes report.docx."""

from collections import ChainMap
from pathlib import Path

from regpipe.render.word import write_docx
from regpipe.report.document import Document


def run(document: Document, images: dict[str, dict[str, bytes]], *, docx: Path) -> None:
    write_docx(docx, document, dict(ChainMap(*images.values())))
