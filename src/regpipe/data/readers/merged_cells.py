"""Merged cells, which show one value across several cells and store it in the first alone."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Range = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def opendocument_ranges(file: Path, sheet: str) -> Iterator[Range]:
    """The workbook library finds merged cells in Excel files only."""
    with zipfile.ZipFile(file) as packed, packed.open("content.xml") as content:
        row = 0
        is_wanted = False
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                row = 0
                is_wanted = element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                if is_wanted:
                    yield from _starting_in(element, row)
                row += _count(element, "rows-repeated")
                element.clear()


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _starting_in(cells: ElementTree.Element, row: int) -> Iterator[Range]:
    column = 0
    for cell in cells:
        height = _count(cell, "rows-spanned")
        width = _count(cell, "columns-spanned")
        repeats = _count(cell, "columns-repeated")
        if height * width > 1:
            for left in range(column, column + repeats):
                yield (row, left), (row + height - 1, left + width - 1)
        column += repeats


def fill(body: list[list[Any]], merged: Range) -> None:
    """Words across several columns are a remark, such as Did not attend, and stay in the first."""
    (top, left), (bottom, right) = merged
    if not (0 <= top < len(body) and 0 <= left < len(body[top])):
        return
    value = body[top][left]
    if isinstance(value, str):
        right = left
    for cells in body[top : bottom + 1]:
        for column in range(left, min(right + 1, len(cells))):
            if cells[column] is None:
                cells[column] = value
