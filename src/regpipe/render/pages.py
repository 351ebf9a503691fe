"""Laying out the PDF's pages. Figures are blank stand-ins here, so that pages and figures can be made side by side."""

import io
import platform
from functools import cache
from typing import Any

from PIL import Image

from regpipe.errors import RegpipeError
from regpipe.render import fonts, html
from regpipe.report.document import Document, Paragraph, Run

try:
    from weasyprint import CSS, HTML
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher, URLFetcherResponse
except OSError:
    debian = "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
    command = "brew install pango" if platform.system() == "Darwin" else debian
    raise RegpipeError(f"A PDF needs the Pango library. Install it with: {command}") from None

_FACES = {
    "STIXGeneral": ("Report", "normal", "normal"),
    "STIXGeneralItalic": ("Report", "italic", "normal"),
    "STIXGeneralBol": ("Report", "normal", "bold"),
    "STIXGeneralBolIta": ("Report", "italic", "bold"),
    "DejaVuSansMono": ("Report Mono", "normal", "normal"),
}


class _Fetcher(URLFetcher):
    """Serves the fonts and stand-ins from memory. No file and no network address can be reached."""

    def __init__(self) -> None:
        super().__init__(allowed_protocols={"data"})

    def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
        scheme, _, name = url.partition(":")
        if scheme == "font" and name in _FACES:
            return URLFetcherResponse(url, fonts.bundled(name).read_bytes())
        if scheme == "figure":  # its width in pixels is its number
            stand_in = io.BytesIO()
            Image.new("L", (int(name), 1), 255).save(stand_in, "PNG")
            return URLFetcherResponse(url, stand_in.getvalue(), {"Content-Type": "image/png"})
        return super().fetch(url, headers)


@cache
def _font_configuration() -> FontConfiguration:
    configuration = FontConfiguration()
    faces = "".join(
        f'@font-face {{font-family: "{family}"; font-style: {style}; font-weight: {weight}; src: url("font:{file}")}}'
        for file, (family, style, weight) in _FACES.items()
    )
    CSS(string=faces, font_config=configuration, url_fetcher=_Fetcher())
    return configuration


def lay_out(document: Document, css: str) -> bytes:
    numbers = {figure.key: number for number, figure in enumerate(document.figures, 1)}
    head = f"<style>@page {{size: {document.paper}}} {css}</style>"
    source = html.page(document, head, lambda figure: f"figure:{numbers[figure.key]}")
    return HTML(string=source, url_fetcher=_Fetcher()).write_pdf(font_config=_font_configuration())


def rehearse() -> None:
    """Loads the fonts and Pango's bindings, for a process that has time before its first document."""
    lay_out(Document("", [], "a4", [Paragraph((Run("a b "), Run("c", frozenset("i"))))]), 'p {font-family: "Report"}')
