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


def _run(run: Run) -> str:
    html = escape(run.text, quote=False)
    for tag in sorted(run.styles - {"keep"}):
        html = f"<{tag}>{html}</{tag}>"
    return f'<a href="#{run.text.replace(" ", "-")}">{html}</a>' if run.refers_to else html


def _text(text: Text) -> str:
    """A span is never broken across lines."""
    pieces = groupby(text, lambda run: "keep" in run.styles or run.refers_to is not None)
    joined = ((keep, "".join(map(_run, runs))) for keep, runs in pieces)
    html = "".join(
        f"<span>{own}</span>" if keep else _BARE_POINT.sub(r"<span>\g<0></span>", own) for keep, own in joined
    )
    # Punctuation goes inside, or WeasyPrint may break the line far too early to make room for it.
    return _TRAILING.sub(r"\1</span>", html.replace("(<span>", "<span>("))


def _block(block: Block, width: float, source: Source) -> str:
    if isinstance(block, Paragraph):
        return f'<p class="{escape(block.style)}">{_text(block.text)}</p>'
    if isinstance(block, Heading):
        attribute = ' class="new-page"' if block.new_page else ""
        return f"<h{block.level}{attribute}>{_text(block.text)}</h{block.level}>"
    if isinstance(block, Table):
        content, is_long = _table(block, width), len(block.rows) > _UNBROKEN_ROWS
    else:
        size, alt = f"width:{block.width:.2f}in;height:{block.height:.2f}in", escape(plain_text(block.title))
        content, is_long = f'<img src="{source(block)}" alt="{alt}" style="{size}">', False
    note = f'<p class="note">{_text(block.note)}</p>' if block.note else ""
    return (
        f'<div class="exhibit{" long" * is_long}" id="{escape(block.label.replace(" ", "-"))}">'
        f'<p class="label">{escape(block.label)}</p><p class="caption">{_text(block.title)}</p>{content}{note}</div>'
    )


def _table(table: Table, available: float) -> str:
    widths = table_widths(table, available)
    classes = [
        "" if column.numeric else f' class="text{" after-number" * follows_numbers(table, i)}"'
        for i, column in enumerate(table.columns)
    ]
    columns = "".join(f'<col style="width:{width:.1f}pt">' for width in widths.columns)
    head = "".join(f"<th{own}>{_text(c.header)}</th>" for c, own in zip(table.columns, classes, strict=True))
    head = f'<tr class="headers">{head}</tr>'
    if any(column.group for column in table.columns):
        spans = "".join(
            f'<th colspan="{len(own)}"{" class=group" * bool(group)}>{_text(group)}</th>'
            for group, own in column_groups(table)
        )
        head = f"<tr>{spans}</tr>{head}"
    last = len(table.rows) - 3
    body = "\n".join(_row(row, classes, i == 0 or last <= i < last + 2) for i, row in enumerate(table.rows))
    style = f"width:{sum(widths.columns):.1f}pt;font-size:{widths.font_size}pt"
    return f'<table style="{style}">{columns}<thead>{head}</thead><tbody>{body}</tbody></table>'


def _row(row: Row, classes: list[str], with_next: bool) -> str:
    if len(row.cells) == 1:
        return f'<tr class="span"><td class="text" colspan="{len(classes)}">{_text(row.cells[0])}</td></tr>'
    if row.indented:
        classes = [' class="text indent"', *classes[1:]]
    cells = list(zip(row.cells, classes, strict=True))
    while len(cells) > 1 and not cells[-1][0]:  # an empty cell costs as much to lay out as a full one
        cells.pop()
    with_next = with_next or (len(cells) == 1 and not row.indented)
    return (
        ('<tr class="kept">' if with_next else "<tr>")
        + "".join(f"<td{own}>{_text(cell)}</td>" for cell, own in cells)
        + "</tr>"
    )
