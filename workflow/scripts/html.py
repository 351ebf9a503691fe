"""Writes report.html."""

from collections import ChainMap
from pathlib import Path

from regpipe.engine.fingerprints import TemplateFiles
from regpipe.render.html import web_page
from regpipe.report.document import Document
from regpipe.report.words import stylesheet


def run(document: Document, images: dict[str, dict[str, bytes]], *, style: TemplateFiles, html: Path) -> None:
    page = web_page(document, stylesheet(style.folder), dict(ChainMap(*images.values())))
    html.write_bytes(page.encode())
