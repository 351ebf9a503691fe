"""Building a table in a template, and saving one as CSV."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import escape

from regpipe.names import inert
from regpipe.report import numbers, phrases
from regpipe.report.document import Column, Row, Table, Text
from regpipe.report.markup import MarkupError, parse_text


class TableBuilder:
    """A column is a header, or a tuple of a header, a format, and perhaps a heading that spans several columns.

    The format `amount` finds the decimals that the whole column needs.
    """

    def __init__(self, columns: Sequence[Any]) -> None:
        self._columns: list[Any] = [
            (*column, "")[:3] if isinstance(column, tuple) else (column, None, "") for column in columns
        ]
        self._rows: list[tuple[tuple[Any, ...], bool]] = []

    def row(self, *cells: Any, indent: bool = False) -> str:
        """None is an empty cell, and a pair is an interval."""
        if len(cells) > len(self._columns):
            raise MarkupError(f"a row has {len(cells)} cells for {len(self._columns)} columns")
        self._rows.append(((*cells, *[None] * (len(self._columns) - len(cells))), indent))
        return ""

    def span(self, text: str) -> str:
        self._rows.append(((text,), False))
        return ""

    def build(self, key: str, title: str, note: str) -> Table:
        styles = [self._style(i, style) for i, (_, style, _) in enumerate(self._columns)]
        columns = [
            Column(parse_text(phrases.symbols(header)), style is not None, parse_text(phrases.symbols(group)))
            for header, style, group in self._columns
        ]
        rows = [Row(tuple(map(_cell, cells, styles)), indent) for cells, indent in self._rows]
        return Table(key, parse_text(escape(title)), parse_text(note), tuple(columns), tuple(rows))

    def _style(self, position: int, style: Callable[[Any], str] | None) -> Callable[[Any], str] | None:
        if style is not numbers.amount:
            return style
        cells = [cells[position] for cells, _ in self._rows if len(cells) > position]
        return numbers.style_for(cell for cell in cells if numbers.known(cell))


def _cell(value: Any, style: Any) -> Text:
    if value is None:
        return ()
    if isinstance(value, tuple):
        return parse_text(phrases.bracket(value[0], value[1], style))
    return parse_text(escape(value) if style is None or isinstance(value, str) else style(value))


def table_csv(table: Table) -> str:
    """As printed, but with numbers that a spreadsheet can read."""

    def text(runs: Text, numeric: bool = False) -> str:
        joined = "".join(run.text for run in runs).replace("−", "-")
        if numeric:
            joined = joined.replace(" × 10", "e").replace(", ", "; ").replace(",", "").replace("—", "")
        return inert(joined)

    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(": ".join(filter(None, [text(column.group), text(column.header)])) for column in table.columns)
    for row in table.rows:
        cells = [*row.cells, *[()] * (len(table.columns) - len(row.cells))]
        writer.writerow(text(cell, column.numeric) for cell, column in zip(cells, table.columns, strict=True))
    return "\ufeff" + output.getvalue()
