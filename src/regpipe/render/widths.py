"""Column widths from the text itself. Fixed widths spare the layout engine its slowest step, and suit Word too."""

from dataclasses import dataclass
from itertools import groupby
from unicodedata import east_asian_width

from regpipe.report.document import Column, Table, Text, plain_text

_EMS = dict.fromkeys(" .,:;ijlft'", 0.28) | dict.fromkeys("[]()-rI²", 0.35) | dict.fromkeys("mw−<>×=%Δ", 0.76)
_EMS |= dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZ", 0.72) | dict.fromkeys("MW—", 1.0)
_PADDING = 0.9  # ems, for both sides of a cell
_FONT_SIZES = (10, 9, 8, 7, 6)


@dataclass(frozen=True)
class Widths:
    font_size: int
    columns: list[float]  # points


def _ems(text: str) -> float:
    return sum(_EMS.get(c) or (0.5 if c.isascii() else 1 if east_asian_width(c) in "WF" else 0.6) for c in text)


def _longest_word(text: str) -> float:
    return max(map(_ems, text.split()), default=0)


def column_groups(table: Table) -> list[tuple[Text, list[Column]]]:
    return [(group, list(columns)) for group, columns in groupby(table.columns, lambda column: column.group)]


def follows_numbers(table: Table, position: int) -> bool:
    """Text that starts where right-aligned numbers end needs a gap."""
    return position > 0 and table.columns[position - 1].numeric and not table.columns[position].numeric


def table_widths(table: Table, available: float) -> Widths:
    """Numbers never wrap. Text wraps before the type gets smaller."""
    least, ideal = [], []
    for i, column in enumerate(table.columns):
        cells = [
            (plain_text(row.cells[i]), (row.indented and not i) or follows_numbers(table, i))
            for row in table.rows
            if len(row.cells) > 1
        ]
        header = "nn" * follows_numbers(table, i) + plain_text(column.header)
        widest = max((_ems(text) + indent for text, indent in cells), default=0)
        words = max((_longest_word(text) + indent for text, indent in cells), default=0)
        needed = widest if column.numeric else max(min(words, 11), min(widest, 8))
        least.append(max(needed, min(_longest_word(header), 8)) + _PADDING)
        ideal.append(
            max(widest, min(_ems(header), 9) if column.numeric else _ems(header), least[-1] - _PADDING) + _PADDING
        )
    size = next((size for size in _FONT_SIZES if sum(least) * size <= available), _FONT_SIZES[-1])
    room = available / size
    if sum(ideal) <= room:
        has_spans = any(len(row.cells) == 1 for row in table.rows)
        spare = min((room - sum(ideal)) / len(ideal), 99 if has_spans or len(ideal) > 3 else 4)
        return Widths(size, [(width + spare) * size for width in ideal])
    # Columns that need only a little more get it first; the longest texts share the rest.
    widths, spare = [width * min(1, room / sum(least)) for width in least], max(0, room - sum(least))
    for rank, i in enumerate(sorted(range(len(least)), key=lambda i: ideal[i] - least[i])):
        extra = min(ideal[i] - least[i], spare / (len(least) - rank))
        widths[i], spare = widths[i] + extra, spare - extra
    return Widths(size, [width * size for width in widths])
