"""Comparing an archive's CSV files with those of a rerun."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from math import isclose
from typing import NamedTuple

from regpipe.names import as_number

NUMBER = re.compile(r"(?<![\w.])\d*\.\d+(?!\.?\d)")  # with decimals, and no version or DOI
_ANY_NUMBER = re.compile(r"-?\d*\.?\d+(?:e-?\d+)?")
_NUMERIC_CELL = re.compile(r"[-<>\[\];.\de ]+")


class _Place(NamedTuple):
    """A cell by its labels, each with the count of those before it that read the same."""

    row: str
    row_repeat: int
    column: str
    column_repeat: int


def rows_of(content: bytes) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline=""))


def different_cases(name: str, archived: bytes, fresh: bytes) -> list[str]:
    """The first, in a file of cases, whose numbers have seven digits or more."""
    for line, (old, new) in enumerate(zip_longest(rows_of(archived), rows_of(fresh), fillvalue=[""]), 1):
        if old == new:
            continue
        if len(old) != len(new) or not all(map(_are_close, old, new)):
            return [f"{name}: line {line} differs"]
    return []


def _are_close(old: str, new: str) -> bool:
    old_number = as_number(old)
    new_number = as_number(new)
    if old_number is None or new_number is None:
        return old == new
    return isclose(old_number, new_number, rel_tol=1e-5, abs_tol=1e-9)


def different_cells(archived: bytes, fresh: bytes) -> Iterator[str]:
    """The numbers that two versions of a table both have, by row and column, and on which they disagree."""
    fresh_cells = _numeric_cells(fresh)
    for place, old in _numeric_cells(archived).items():
        new = fresh_cells.get(place)
        if new is not None and not _say_the_same(old, new):
            yield f"{place.column} of {place.row} is {old} in the archive and {new} in the rerun"


def _say_the_same(old: str, new: str) -> bool:
    pairs = zip_longest(_ANY_NUMBER.findall(old), _ANY_NUMBER.findall(new), fillvalue="nan")
    return all(_round_alike(*pair) for pair in pairs) and ("<" in old) == ("<" in new)


def _numeric_cells(content: bytes) -> dict[_Place, str]:
    rows = rows_of(content)
    header = next(rows, [])
    rows_seen = Counter[str]()
    cells = {}
    for label, *row in filter(None, rows):
        for position, (column, cell) in enumerate(zip(header[1:], row, strict=False), 1):
            if _NUMERIC_CELL.fullmatch(cell):
                cells[_Place(label, rows_seen[label], column, header[:position].count(column))] = cell
        rows_seen[label] += 1
    return cells


def _round_alike(a: str, b: str) -> bool:
    places = [len(text.partition(".")[2]) for text in (a, b)]
    if "e" in a + b or places[0] == places[1]:
        return float(a) == float(b)
    return abs(float(a) - float(b)) <= 0.51 * 10.0 ** -min(places)


def number_runs(content: bytes) -> Iterator[str]:
    """The decimal numbers of each row, as they follow each other in a report."""
    for row in rows_of(content):
        numeric = [cell for cell in row if _NUMERIC_CELL.fullmatch(cell)]
        numbers = NUMBER.findall(" ".join(numeric))
        if numbers and numbers == NUMBER.findall(" ".join(row)):
            yield " ".join(numbers)
