"""The document as a PDF."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from regpipe.render import html
from regpipe.render.pages import paginate
from regpipe.report.document import Document, Figure


def write_pdf(path: Path, document: Document, css: str, images: Mapping[str, bytes]) -> None:
    """`images` holds each figure's PNG under its key."""
    head = f"<style>@page {{size: {document.paper}}} {css}</style>"
    resources = {_address(figure): images[figure.key] for figure in document.figures}
    path.write_bytes(paginate(html.page(document, head, _address), resources))


def _address(figure: Figure) -> str:
    """A data: address would send megabytes of base64 through the HTML parser."""
    return f"figure:{quote(figure.key)}"
