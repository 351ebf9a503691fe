"""Laying out the PDF's pages, with the report's fonts and with no way to a file or the network."""

import platform
from collections.abc import Mapping
from functools import cache
from typing import Any

from regpipe.errors import RegpipeError
from regpipe.render import fonts, html
from regpipe.render.gaps import Gap, PagesWithGaps
from regpipe.report.document import Document, Paragraph, Run

try:
    from weasyprint import CSS, HTML
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher, URLFetcherResponse
except OSError:
    debian = "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
    command = "brew install pango" if platform.system() == "Darwin" else debian
    raise RegpipeError(f"A PDF needs the Pango library. Install it with: {command}") from None

_EMPTY_PICTURE = "data:image/svg+xml,%3Csvg/%3E"
_POINTS_PER_INCH = 72
_POINTS_PER_PIXEL = 0.75
# Each font file's family, style and weight in the stylesheet.
_FACES = {
    "STIXGeneral": ("Report", "normal", "normal"),
    "STIXGeneralItalic": ("Report", "italic", "normal"),
    "STIXGeneralBol": ("Report", "normal", "bold"),
    "STIXGeneralBolIta": ("Report", "italic", "bold"),
    "DejaVuSansMono": ("Report Mono", "normal", "normal"),
}


class _Fetcher(URLFetcher):
    """Serves what it is given, and data: addresses. It refuses every other."""

    def __init__(self, resources: Mapping[str, bytes]) -> None:
        super().__init__(allowed_protocols={"data"})
        self._resources = resources

    def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
        if url in self._resources:
            return URLFetcherResponse(url, self._resources[url])
        return super().fetch(url, headers)


@cache
def _font_configuration() -> FontConfiguration:
    configuration = FontConfiguration()
    files = {f"font:{file}": fonts.bundled(file).read_bytes() for file in _FACES}
    faces = "".join(
        f'@font-face {{font-family: "{family}"; font-style: {style}; font-weight: {weight}; src: url("font:{file}")}}'
        for file, (family, style, weight) in _FACES.items()
    )
    CSS(string=faces, font_config=configuration, url_fetcher=_Fetcher(files))
    return configuration


def lay_out(document: Document, css: str) -> PagesWithGaps:
    head = f"<style>@page {{size: {document.paper}}} {css}</style>"
    source = html.page(document, head, lambda figure: _EMPTY_PICTURE)
    rendered = HTML(string=source, url_fetcher=_Fetcher({})).render(font_config=_font_configuration())
    figures = {html.picture_id(figure): figure for figure in document.figures}
    gaps = {}
    for number, page in enumerate(rendered.pages):
        for anchor in [name for name in page.anchors if name in figures]:
            figure = figures[anchor]
            left, from_top = page.anchors[anchor][:2]
            height = figure.height * _POINTS_PER_INCH
            gaps[figure.key] = Gap(
                page=number,
                left=left * _POINTS_PER_PIXEL,
                bottom=(page.height - from_top) * _POINTS_PER_PIXEL - height,
                width=figure.width * _POINTS_PER_INCH,
                height=height,
            )
    return PagesWithGaps(rendered.write_pdf(), gaps)


def rehearse() -> None:
    """Loads the fonts and Pango's bindings, for a process that has time before its first document."""
    text = (Run("a b "), Run("c", frozenset("i")))
    lay_out(Document("", [], "a4", [Paragraph(text)]), "p {font-family: Report}")
