"""Column widths from the text itself. Fixed widths spare the layout engine its slowest step, and suit Word too."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from unicodedata import east_asian_width

from regpipe.report.document import Column, Table, Text, plain_text

# Characters that are not half an em wide in Times, by their width.
_CHARACTERS = {0.28: " .,:;ijlft'", 0.35: "[]()-rI²", 0.72: "ABCDEFGHKLNOPQRSTUVXYZ", 0.76: "mw−<>×=%Δ", 1.0: "MW—"}
_EMS = {character: ems for ems, characters in _CHARACTERS.items() for character in characters}
_FONT_SIZES = (10, 9, 8, 7, 6)

# In ems.
_PADDING = 0.9  # for both sides of a cell
_INDENT = 1
_LONGEST_WHOLE_WORD = 11
_LONGEST_WHOLE_HEADER_WORD = 8
_LONGEST_UNWRAPPED_TEXT = 8
_LONGEST_UNWRAPPED_NUMBER_HEADER = 9
_MOST_SPARE_IN_A_NARROW_TABLE = 4


@dataclass(frozen=True)
class Widths:
    font_size: int
    columns: list[float]  # points


def _character_ems(character: str) -> float:
    if character in _EMS:
        return _EMS[character]
    if character.isascii():
        return 0.5
    return 1 if east_asian_width(character) in "WF" else 0.6


def _ems(text: str) -> float:
    return sum(map(_character_ems, text))


def _longest_word(text: str) -> float:
    return max(map(_ems, text.split()), default=0)


def column_groups(table: Table) -> list[tuple[Text, list[Column]]]:
    return [(group, list(columns)) for group, columns in groupby(table.columns, lambda column: column.group)]


def follows_numbers(table: Table, position: int) -> bool:
    """Text that starts where right-aligned numbers end needs a gap."""
    return position > 0 and table.columns[position - 1].numeric and not table.columns[position].numeric


def table_widths(table: Table, available: float) -> Widths:
    """Numbers never wrap. Text wraps before the type gets smaller."""
    least, ideal = zip(*(_least_and_ideal(table, position) for position in range(len(table.columns))), strict=True)
    font_size = next((size for size in _FONT_SIZES if sum(least) * size <= available), _FONT_SIZES[-1])
    room = available / font_size
    widths = _spread(table, ideal, room) if sum(ideal) <= room else _squeezed(least, ideal, room)
    return Widths(font_size, [width * font_size for width in widths])


def _least_and_ideal(table: Table, position: int) -> tuple[float, float]:
    """A column's width in ems with its text wrapped as far as is bearable, and with none wrapped."""
    column = table.columns[position]
    has_gap = follows_numbers(table, position)
    widest_cell = widest_word = 0.0
    for row in table.rows:
        if len(row.cells) > 1:
            text = plain_text(row.cells[position])
            indent = _INDENT if has_gap or (row.indented and position == 0) else 0
            widest_cell = max(widest_cell, _ems(text) + indent)
            widest_word = max(widest_word, _longest_word(text) + indent)
    header = plain_text(column.header)
    if has_gap:
        header = "nn" + header  # as wide as the gap
    if column.numeric:
        for_cells = widest_cell
        for_header = min(_ems(header), _LONGEST_UNWRAPPED_NUMBER_HEADER)
    else:
        for_cells = max(min(widest_word, _LONGEST_WHOLE_WORD), min(widest_cell, _LONGEST_UNWRAPPED_TEXT))
        for_header = _ems(header)
    least = max(for_cells, min(_longest_word(header), _LONGEST_WHOLE_HEADER_WORD))
    return least + _PADDING, max(widest_cell, for_header, least) + _PADDING


def _spread(table: Table, ideal: Sequence[float], room: float) -> list[float]:
    """Across the page, unless that would leave a few columns far apart."""
    spare = (room - sum(ideal)) / len(ideal)
    has_spans = any(len(row.cells) == 1 for row in table.rows)
    if len(ideal) <= 3 and not has_spans:
        spare = min(spare, _MOST_SPARE_IN_A_NARROW_TABLE)
    return [width + spare for width in ideal]


def _squeezed(least: Sequence[float], ideal: Sequence[float], room: float) -> list[float]:
    """Columns that need only a little more get it first; the longest texts share the rest."""
    widths = [width * min(1, room / sum(least)) for width in least]
    spare = max(0, room - sum(least))
    by_need = sorted(range(len(least)), key=lambda position: ideal[position] - least[position])
    for served, position in enumerate(by_need):
        extra = min(ideal[position] - least[position], spare / (len(least) - served))
        widths[position] += extra
        spare -= extra
    return widths
