"""Writes report.pdf."""

from collections import ChainMap
from pathlib import Path

from regpipe.render.gaps import PagesWithGaps
from regpipe.render.pdf import write_pdf


def run(pages: PagesWithGaps, images: dict[str, dict[str, bytes]], *, pdf: Path) -> None:
    write_pdf(pdf, pages, dict(ChainMap(*images.values())))
