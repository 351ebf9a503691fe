"""The tables and figures of a published report, read with none of regpipe's code."""

import base64
import csv
import html
import io
import re
import subprocess
import zipfile
from dataclasses import dataclass, field
from functools import cache
from html.parser import HTMLParser
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pypdfium2
from PIL import Image

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


@dataclass
class Exhibit:
    """A table or a figure. A cell is its text and the number of columns that it spans."""

    label: str = ""
    caption: str = ""
    head: list = field(default_factory=list)
    body: list = field(default_factory=list)
    picture: np.ndarray | None = None

    @property
    def headers(self):
        """As in "Raw: b", where a heading spans several columns."""
        levels = [[text for text, span in row for _ in range(span)] for row in self.head]
        return [": ".join(filter(None, texts)) for texts in zip(*levels, strict=True)]

    @property
    def rows(self):
        return [[text for text, _ in row] + [""] * (len(self.headers) - len(row)) for row in self.body]


def pixels(content):
    with Image.open(io.BytesIO(content)) as image:
        return np.asarray(image)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        headers, *rows = csv.reader(file)
    return headers, rows


class _Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.exhibits = []
        self._text = ""
        self._attributes = {}
        self._section = None

    def handle_starttag(self, tag, attributes):
        if tag in ("p", "th", "td"):
            self._text = ""
            self._attributes = dict(attributes)
        elif tag == "thead":
            self._section = self.exhibits[-1].head
        elif tag == "tbody":
            self._section = self.exhibits[-1].body
        elif tag == "tr":
            self._section.append([])
        elif tag == "img":
            self.exhibits[-1].picture = pixels(base64.b64decode(dict(attributes)["src"].partition(",")[2]))

    def handle_data(self, text):
        self._text += text

    def handle_endtag(self, tag):
        if tag in ("th", "td"):
            self._section[-1].append((self._text, int(self._attributes.get("colspan", 1))))
        elif tag == "p" and self._attributes["class"] == "label":
            self.exhibits.append(Exhibit(self._text))
        elif tag == "p" and self._attributes["class"] == "caption":
            self.exhibits[-1].caption = self._text


@cache
def read_html(folder):
    page = _Page()
    page.feed((folder / "report.html").read_text("utf-8"))
    return page.exhibits


def _word_text(element):
    return "".join(piece.text or "" for piece in element.iter(f"{_WORD}t"))


def _word_setting(element, name, default=None):
    setting = element.find(f".//{_WORD}{name}")
    return default if setting is None else setting.get(f"{_WORD}val", True)


@cache
def read_docx(folder):
    with zipfile.ZipFile(folder / "report.docx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    targets = {
        link.get("Id"): link.get("Target") for link in ElementTree.fromstring(parts["word/_rels/document.xml.rels"])
    }
    exhibits = []
    for element in ElementTree.fromstring(parts["word/document.xml"]).find(f"{_WORD}body"):
        style = _word_setting(element, "pStyle")
        picture = element.find(".//{*}blip")
        if element.tag == f"{_WORD}tbl":
            for row in element.iter(f"{_WORD}tr"):
                cells = [(_word_text(cell), int(_word_setting(cell, "gridSpan", 1))) for cell in row.iter(f"{_WORD}tc")]
                section = exhibits[-1].head if _word_setting(row, "tblHeader") else exhibits[-1].body
                section.append(cells)
        elif style == "ExhibitNumber":
            exhibits.append(Exhibit(_word_text(element)))
        elif style == "Caption":
            exhibits[-1].caption = _word_text(element)
        elif picture is not None:
            exhibits[-1].picture = pixels(parts["word/" + targets[picture.get(f"{_RELATION}embed")]])
    return exhibits


class Word(NamedTuple):
    """Its box is in points from the top left of its page."""

    text: str
    page: int
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self):
        return (self.left + self.right) / 2

    @property
    def y(self):
        return (self.top + self.bottom) / 2


@cache
def pdf_words(path):
    """In the order in which they were set."""
    boxes = subprocess.run(["pdftotext", "-raw", "-bbox", path, "-"], capture_output=True, text=True, check=True).stdout
    words = []
    for number, page in enumerate(boxes.split("<page ")[1:]):
        for *edges, text in re.findall(r'<word xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)</word>', page):
            words.append(Word(html.unescape(text), number, *map(float, edges)))
    return words


def read_pdf_figures(folder):
    """Each picture, with the two lines that stand just above it."""
    words = pdf_words(folder / "report.pdf")
    exhibits = []
    with pypdfium2.PdfDocument(folder / "report.pdf") as pdf:
        for number, page in enumerate(pdf):
            for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                matrix = image.get_matrix()
                assert matrix.a > 0 and matrix.d > 0, "the picture is mirrored"
                top = page.get_height() - image.get_bounds()[3]
                above = [word.text for word in words if word.page == number and top - 36 < word.y < top]
                picture = np.array(image.get_bitmap().to_pil().convert("L"))
                exhibits.append(Exhibit(" ".join(above[:2]), " ".join(above[2:]), picture=picture))
    return exhibits
