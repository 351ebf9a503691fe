"""Comparing an archive's CSV files with those of a rerun."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from math import isclose

from regpipe.names import as_number

NUMBER = re.compile(r"(?<![\w.])\d*\.\d+(?!\.?\d)")  # with decimals, and no version or DOI
_ANY_NUMBER = re.compile(r"-?\d*\.?\d+(?:e-?\d+)?")
_NUMERIC_CELL = re.compile(r"[-<>\[\];.\de ]+")


def rows_of(content: bytes) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline=""))


def different_cases(name: str, archived: bytes, fresh: bytes) -> list[str]:
    """The first, in a file of cases, whose numbers have seven digits or more."""
    for line, (old, new) in enumerate(zip_longest(rows_of(archived), rows_of(fresh), fillvalue=[""]), 1):
        if old != new and (len(old) != len(new) or not all(map(_are_close, old, new))):
            return [f"{name}: line {line} differs"]
    return []


def _are_close(old: str, new: str) -> bool:
    a, b = as_number(old), as_number(new)
    return old == new if a is None or b is None else isclose(a, b, rel_tol=1e-5, abs_tol=1e-9)


def different_cells(archived: bytes, fresh: bytes) -> Iterator[str]:
    """The numbers that two versions of a table both have, by row and column, and on which they disagree."""
    old, new = _numeric_cells(archived), _numeric_cells(fresh)
    for place in (place for place in old if place in new):
        pairs = list(zip_longest(_ANY_NUMBER.findall(old[place]), _ANY_NUMBER.findall(new[place]), fillvalue="nan"))
        if not all(_round_alike(a, b) for a, b in pairs) or ("<" in old[place]) != ("<" in new[place]):
            yield f"{place[2]} of {place[0]} is {old[place]} in the archive and {new[place]} in the rerun"


def _numeric_cells(content: bytes) -> dict[tuple[str, int, str, int], str]:
    header, *rows = [*rows_of(content)] or [[]]
    seen, cells = Counter[str](), {}
    for label, *row in filter(None, rows):
        seen[label] += 1
        for position, (column, cell) in enumerate(zip(header[1:], row, strict=False), 1):
            if _NUMERIC_CELL.fullmatch(cell):
                cells[label, seen[label], column, header[:position].count(column)] = cell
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
        if (numbers := NUMBER.findall(" ".join(numeric))) == NUMBER.findall(" ".join(row)) and numbers:
            yield " ".join(numbers)
