"""Paragraphs and tables in Word's XML. python-docx's own objects take seconds for a report's tables."""

from xml.sax.saxutils import escape

from regpipe.render.widths import column_groups, follows_numbers, table_widths
from regpipe.report.document import Row, Run, Table, Text

# Word wants a run's properties in this order: face, size, position.
_FACES = {"code": '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>', "b": "<w:b/>", "i": "<w:i/>"}
_POSITIONS = {"sup": '<w:vertAlign w:val="superscript"/>', "sub": '<w:vertAlign w:val="subscript"/>'}
_RULE = 'w:val="single" w:sz="6" w:color="000000"'
_KEEP_WITH_NEXT = "<w:keepNext/>"
_UNBROKEN_ROWS = 24
_TWIPS_PER_POINT = 20
TABLE_FONT_SIZE = 10


def paragraph(text: Text, style: str, settings: str = "", font_size: int | None = None) -> str:
    runs = "".join(_run(run, font_size) for run in text)
    return f'<w:p><w:pPr><w:pStyle w:val="{style.replace(" ", "")}"/>{settings}</w:pPr>{runs}</w:p>'


def _run(run: Run, font_size: int | None) -> str:
    face = "".join(xml for name, xml in _FACES.items() if name in run.styles)
    size = f'<w:sz w:val="{2 * font_size}"/>' if font_size else ""
    position = "".join(xml for name, xml in _POSITIONS.items() if name in run.styles)
    return f'<w:r><w:rPr>{face}{size}{position}</w:rPr><w:t xml:space="preserve">{escape(run.text)}</w:t></w:r>'


def table(content: Table, available: float) -> str:
    widths = table_widths(content, available)
    twips = [round(width * _TWIPS_PER_POINT) for width in widths.columns]
    writer = _RowWriter(content, twips, widths.font_size)
    rows = [writer.groups()] if any(column.group for column in content.columns) else []
    rows.append(writer.headers())
    rows += map(writer.body, content.rows)
    margins = "".join(f'<w:{side} w:w="{6 * widths.font_size}" w:type="dxa"/>' for side in ("left", "right"))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(twips)}" w:type="dxa"/><w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/>'
        f'</w:tblBorders><w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


class _RowWriter:
    def __init__(self, content: Table, twips: list[int], font_size: int) -> None:
        self._table = content
        self._twips = twips
        self._font_size = None if font_size == TABLE_FONT_SIZE else font_size
        self._alignments = [_alignment(content, position) for position in range(len(twips))]

    def groups(self) -> str:
        centered = _KEEP_WITH_NEXT + '<w:jc w:val="center"/>'
        cells = []
        position = 0
        for group, columns in column_groups(self._table):
            cells.append(self._cell(group, position, centered, span=len(columns), ruled=bool(group)))
            position += len(columns)
        return _row(cells, is_header=True)

    def headers(self) -> str:
        cells = [
            self._cell(column.header, position, _KEEP_WITH_NEXT + self._alignments[position], ruled=True)
            for position, column in enumerate(self._table.columns)
        ]
        return _row(cells, is_header=True)

    def body(self, row: Row) -> str:
        if len(row.cells) == 1:
            return _row([self._cell(row.cells[0], 0, _KEEP_WITH_NEXT, span=len(self._twips))])
        keep = _KEEP_WITH_NEXT if len(self._table.rows) <= _UNBROKEN_ROWS else ""
        alignments = self._alignments
        if row.indented:
            alignments = ['<w:ind w:left="200"/>', *alignments[1:]]
        return _row([self._cell(text, i, keep + alignments[i]) for i, text in enumerate(row.cells)])

    def _cell(self, text: Text, position: int, settings: str, *, span: int = 1, ruled: bool = False) -> str:
        properties = f'<w:tcW w:w="{sum(self._twips[position : position + span])}" w:type="dxa"/>'
        if span > 1:
            properties += f'<w:gridSpan w:val="{span}"/>'
        if ruled:
            properties += f'<w:tcBorders><w:bottom {_RULE}/></w:tcBorders><w:vAlign w:val="bottom"/>'
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text, 'Table Text', settings, self._font_size)}</w:tc>"


def _row(cells: list[str], *, is_header: bool = False) -> str:
    repeated = "<w:tblHeader/>" if is_header else ""
    return f"<w:tr><w:trPr><w:cantSplit/>{repeated}</w:trPr>{''.join(cells)}</w:tr>"


def _alignment(content: Table, position: int) -> str:
    if content.columns[position].numeric:
        return '<w:jc w:val="right"/>'
    return '<w:ind w:left="160"/>' if follows_numbers(content, position) else ""
