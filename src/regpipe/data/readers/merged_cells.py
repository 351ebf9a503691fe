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
        row, is_wanted = 0, False
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                row, is_wanted = 0, element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                yield from _starting_in(element, row) if is_wanted else ()
                row += _count(element, "rows-repeated")
                element.clear()


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _starting_in(cells: ElementTree.Element, row: int) -> Iterator[Range]:
    column = 0
    for cell in cells:
        height, width, repeats = (
            _count(cell, what) for what in ("rows-spanned", "columns-spanned", "columns-repeated")
        )
        for left in range(column, column + repeats) if height * width > 1 else ():
            yield (row, left), (row + height - 1, left + width - 1)
        column += repeats


def fill(body: list[list[Any]], merged: Range) -> None:
    """Words across several columns are a remark, such as Did not attend, and stay in the first."""
    (top, left), (bottom, right) = merged
    if not (0 <= top < len(body) and 0 <= left < len(body[top])):
        return
    value = body[top][left]
    for cells in body[top : bottom + 1]:
        for column in range(left, left + 1 if isinstance(value, str) else min(right + 1, len(cells))):
            cells[column] = value if cells[column] is None else cells[column]
