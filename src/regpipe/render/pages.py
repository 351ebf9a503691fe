"""Laying out HTML as pages, with the report's fonts and with no way to a file or the network."""

import platform
from collections.abc import Mapping
from functools import cache
from typing import Any

from regpipe.errors import RegpipeError
from regpipe.render import fonts

try:
    from weasyprint import CSS, HTML
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher, URLFetcherResponse
except OSError:
    debian = "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
    command = "brew install pango" if platform.system() == "Darwin" else debian
    raise RegpipeError(f"A PDF needs the Pango library. Install it with: {command}") from None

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


def paginate(source: str, resources: Mapping[str, bytes]) -> bytes:
    """The HTML as a PDF. `resources` holds, by address, all that it may load."""
    return HTML(string=source, url_fetcher=_Fetcher(resources)).write_pdf(font_config=_font_configuration())


def rehearse() -> None:
    """Loads the fonts and Pango's bindings, for a process that has time before its first document."""
    paginate('<p style="font-family: Report">a b <i>c</i></p>', {})
