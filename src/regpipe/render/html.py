"""The document as HTML, for the web page and for the PDF's layout."""

import base64
import re
from collections.abc import Callable, Mapping
from html import escape
from itertools import groupby

from regpipe.render.widths import column_groups, follows_numbers, table_widths
from regpipe.report.document import Block, Document, Figure, Heading, Paragraph, Row, Run, Table, Text, plain_text

_UNBROKEN_ROWS = 20
_BARE_POINT = re.compile(r"\b[a-z]+ \.\d+")  # a line could otherwise break between the point and the digits of .003
_TRAILING = re.compile(r"</span>([.,;:)%]+)")
Source = Callable[[Figure], str]


def web_page(document: Document, css: str, images: Mapping[str, bytes]) -> str:
    """One file that needs no other, and may load none."""
    policy = "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'"
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    head += f'<meta name="viewport" content="width=device-width, initial-scale=1"><style>{css}</style>'
    return page(document, head, lambda figure: f"data:image/png;base64,{base64.b64encode(images[figure.key]).decode()}")


def page(document: Document, head: str, source: Source) -> str:
    authors = "".join(f'<meta name="author" content="{escape(author)}">' for author in document.authors)
    body = "\n".join(_block(block, document.text_width, source) for block in document.blocks)
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{escape(document.title)}</title>'
        f"{authors}{head}</head>\n<body>\n{body}\n</body></html>\n"
    )


def picture_id(figure: Figure) -> str:
    return f"{figure.label.replace(' ', '-')}-picture"


def _run(run: Run) -> str:
    html = escape(run.text, quote=False)
    for tag in sorted(run.styles - {"keep"}):
        html = f"<{tag}>{html}</{tag}>"
    return f'<a href="#{run.text.replace(" ", "-")}">{html}</a>' if run.refers_to else html


def _is_unbroken(run: Run) -> bool:
    return "keep" in run.styles or run.refers_to is not None


def _text(text: Text) -> str:
    """A span is never broken across lines."""
    html = ""
    for is_unbroken, runs in groupby(text, _is_unbroken):
        piece = "".join(map(_run, runs))
        html += f"<span>{piece}</span>" if is_unbroken else _BARE_POINT.sub(r"<span>\g<0></span>", piece)
    # Punctuation goes inside, or WeasyPrint may break the line far too early to make room for it.
    return _TRAILING.sub(r"\1</span>", html.replace("(<span>", "<span>("))


def _block(block: Block, width: float, source: Source) -> str:
    if isinstance(block, Paragraph):
        return f'<p class="{escape(block.style)}">{_text(block.text)}</p>'
    if isinstance(block, Heading):
        attribute = ' class="new-page"' if block.new_page else ""
        return f"<h{block.level}{attribute}>{_text(block.text)}</h{block.level}>"
    if isinstance(block, Table):
        classes = "exhibit long" if len(block.rows) > _UNBROKEN_ROWS else "exhibit"
        return _exhibit(block, classes, _table(block, width))
    size = f"width:{block.width:.2f}in;height:{block.height:.2f}in"
    alt = escape(plain_text(block.title))
    return _exhibit(
        block, "exhibit", f'<img id="{escape(picture_id(block))}" src="{source(block)}" alt="{alt}" style="{size}">'
    )


def _exhibit(block: Table | Figure, classes: str, content: str) -> str:
    note = f'<p class="note">{_text(block.note)}</p>' if block.note else ""
    return (
        f'<div class="{classes}" id="{escape(block.label.replace(" ", "-"))}">'
        f'<p class="label">{escape(block.label)}</p><p class="caption">{_text(block.title)}</p>{content}{note}</div>'
    )


def _table(table: Table, available: float) -> str:
    widths = table_widths(table, available)
    attributes = [_column_attribute(table, position) for position in range(len(table.columns))]
    columns = "".join(f'<col style="width:{width:.1f}pt">' for width in widths.columns)
    # No page ends after the first row, or starts with fewer than three.
    count = len(table.rows)
    kept_with_next = {0, count - 3, count - 2}
    body = "\n".join(_row(row, attributes, i in kept_with_next) for i, row in enumerate(table.rows))
    style = f"width:{sum(widths.columns):.1f}pt;font-size:{widths.font_size}pt"
    return f'<table style="{style}">{columns}<thead>{_head(table, attributes)}</thead><tbody>{body}</tbody></table>'


def _column_attribute(table: Table, position: int) -> str:
    if table.columns[position].numeric:
        return ""
    return ' class="text after-number"' if follows_numbers(table, position) else ' class="text"'


def _head(table: Table, attributes: list[str]) -> str:
    headers = "".join(
        f"<th{attribute}>{_text(column.header)}</th>"
        for column, attribute in zip(table.columns, attributes, strict=True)
    )
    header_row = f'<tr class="headers">{headers}</tr>'
    if not any(column.group for column in table.columns):
        return header_row
    groups = ""
    for group, columns in column_groups(table):
        attribute = " class=group" if group else ""
        groups += f'<th colspan="{len(columns)}"{attribute}>{_text(group)}</th>'
    return f"<tr>{groups}</tr>{header_row}"


def _row(row: Row, attributes: list[str], kept_with_next: bool) -> str:
    if len(row.cells) == 1:
        return f'<tr class="span"><td class="text" colspan="{len(attributes)}">{_text(row.cells[0])}</td></tr>'
    if row.indented:
        attributes = [' class="text indent"', *attributes[1:]]
    cells = list(zip(row.cells, attributes, strict=True))
    while len(cells) > 1 and not cells[-1][0]:  # an empty cell costs as much to lay out as a full one
        cells.pop()
    is_heading = len(cells) == 1 and not row.indented
    start = '<tr class="kept">' if kept_with_next or is_heading else "<tr>"
    return start + "".join(f"<td{attribute}>{_text(cell)}</td>" for cell, attribute in cells) + "</tr>"
