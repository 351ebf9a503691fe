"""From tidy rows and a template's words to a table of the document."""

from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import escape

from regpipe.report import document, numbers, phrases
from regpipe.report.document import Text
from regpipe.report.markup import MarkupError, parse_text
from regpipe.report.tidy import Column, Row, Span, TidyTable, Word

Format = Callable[[Any], str]


def worded_table(table: TidyTable, key: str, title: str, note: str, words: Mapping[str, Any]) -> document.Table:
    wording = _Wording(table, words)
    return document.Table(
        key=key,
        title=parse_text(escape(title)),
        note=parse_text(note),
        columns=tuple(wording.column(column) for column in table.columns),
        rows=tuple(wording.row(row) for row in table.rows),
    )


class _Wording:
    def __init__(self, table: TidyTable, words: Mapping[str, Any]) -> None:
        self._table = table
        self._words = words
        self._formats = {column.key: _format_of(column, table) for column in table.columns}

    def column(self, column: Column) -> document.Column:
        header = Word(column.key) if column.header is None else column.header
        return document.Column(self._text(header), column.format is not None, self._text(column.group))

    def row(self, row: Row | Span) -> document.Row:
        if isinstance(row, Span):
            return document.Row((self._text(row.text),))
        cells = (self._cell(row.values.get(key), style) for key, style in self._formats.items())
        return document.Row(tuple(cells), row.indented)

    def _cell(self, value: Any, style: Any) -> Text:
        if value is None:
            return ()
        if isinstance(value, tuple):
            return parse_text(phrases.bracket(value[0], value[1], style))
        if style is None or isinstance(value, str | Word):
            return self._text(value)
        return parse_text(style(value))

    def _text(self, value: Any) -> Text:
        if not isinstance(value, Word):
            return parse_text(escape(value))
        if value.key not in self._words:
            raise MarkupError(f'the table {self._table.name} needs its words for {value.key}, as in {value.key}="..."')
        word = self._words[value.key]
        return parse_text(phrases.symbols(word(*value.arguments) if callable(word) else word))


def _format_of(column: Column, table: TidyTable) -> Format | None:
    if column.format is not numbers.amount:
        return column.format
    values = (row.values.get(column.key) for row in table.rows if isinstance(row, Row))
    return numbers.style_for(value for value in values if numbers.known(value))
