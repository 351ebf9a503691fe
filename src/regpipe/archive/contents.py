"""What a reader sees of a report or a figure: its words and its pictures."""

import base64
import io
import re
import zipfile
from dataclasses import dataclass
from html.parser import HTMLParser
from xml.etree import ElementTree

import pypdfium2
from PIL import Image

from regpipe.archive.tables import rows_of

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_INLINE_TAGS = ("i", "b", "span", "a", "code")
_PICTURE = "data:image/png;base64,"


@dataclass(frozen=True)
class Contents:
    text: str
    pictures: list[Image.Image]


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.pictures: list[Image.Image] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)
        if tag == "img":
            encoded = (dict(attrs).get("src") or "").removeprefix(_PICTURE)
            self.pictures.append(Image.open(io.BytesIO(base64.b64decode(encoded))))

    def handle_endtag(self, tag: str) -> None:
        if tag not in _INLINE_TAGS:
            self.pieces.append(" ")

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)


def _of_page(content: bytes) -> Contents:
    page = _Page()
    page.feed(content.decode())
    return Contents("".join(page.pieces), page.pictures)


def _of_manuscript(content: bytes) -> Contents:
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        paragraphs = ElementTree.fromstring(parts.read("word/document.xml")).iter(f"{_WORD}p")
        images = sorted(name for name in parts.namelist() if name.startswith("word/media/"))
        pictures = [Image.open(io.BytesIO(parts.read(name))) for name in images]
    texts = ("".join(run.text or "" for run in paragraph.iter(f"{_WORD}t")) for paragraph in paragraphs)
    return Contents(" ".join(texts), list(pictures))


def _of_pdf(content: bytes) -> Contents:
    texts = []
    pictures = []
    with pypdfium2.PdfDocument(content) as pdf:
        for number, page in enumerate(pdf, 1):
            text = page.get_textpage().get_text_range().strip()
            # Without the page number, since another computer may break the pages elsewhere.
            texts.append(re.sub(rf"^{number}\s|\s{number}$", " ", text, count=1))
            images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
            pictures += [image.get_bitmap().to_pil().convert("L") for image in images]
    return Contents(" ".join(texts), pictures)


def _of_table(content: bytes) -> Contents:
    return Contents(" ".join(cell for row in rows_of(content) for cell in row), [])


def contents(name: str, content: bytes) -> Contents:
    if name.endswith(".png"):
        return Contents("", [Image.open(io.BytesIO(content))])
    readers = {"html": _of_page, "docx": _of_manuscript, "pdf": _of_pdf, "csv": _of_table}
    reader = readers.get(name.rpartition(".")[2])
    return reader(content) if reader else Contents(content.decode("utf-8-sig"), [])
