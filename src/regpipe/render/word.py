"""The document as an APA manuscript in Word's format, with real styles, headings and tables."""

import datetime
import io
import zipfile
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Pt, RGBColor

from regpipe import RELEASE_DATE
from regpipe.render.widths import column_groups, follows_numbers, table_widths
from regpipe.report.document import Document, Figure, Heading, Paragraph, Run, Table, Text, plain_text
from regpipe.zips import write_zip

_CENTER, _RIGHT = WD_ALIGN_PARAGRAPH.CENTER, WD_ALIGN_PARAGRAPH.RIGHT
_HALF_INCH = Inches(0.5)
_KEPT = {"keep_with_next": True}
# Each style's font and paragraph settings. All are double-spaced 12-point Times New Roman unless they say otherwise.
_STYLES: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "Normal": ({}, {"widow_control": True}),
    "Body Text": ({}, {"first_line_indent": _HALF_INCH}),
    "Title": ({"bold": True}, {"alignment": _CENTER}),
    "Subtitle": ({}, {"alignment": _CENTER}),
    "Heading 1": ({"bold": True}, {"alignment": _CENTER, **_KEPT}),
    "Heading 2": ({"bold": True}, _KEPT),
    "Heading 3": ({"bold": True, "italic": True}, _KEPT),
    "Header": ({}, {"alignment": _RIGHT, "line_spacing": 1}),
    "List Bullet": ({}, {}),
    "Bibliography": ({}, {"left_indent": _HALF_INCH, "first_line_indent": -_HALF_INCH}),
    "Equation": ({}, {"left_indent": _HALF_INCH}),
    "Exhibit Number": ({"bold": True}, {"space_before": Pt(12), **_KEPT}),
    "Caption": ({"italic": True}, {"line_spacing": 1, "space_after": Pt(8), **_KEPT}),
    "Figure": ({}, {"line_spacing": 1, **_KEPT}),
    "Table Text": ({"size": Pt(10)}, {"line_spacing": 1, "space_before": Pt(2), "space_after": Pt(2)}),
    "Exhibit Note": ({"size": Pt(10)}, {"line_spacing": 1, "space_before": Pt(4), "space_after": Pt(16)}),
}
_PARAGRAPH_STYLES = {
    "title": "Title",
    "byline": "Subtitle",
    "flush": "Normal",
    "item": "List Bullet",
    "reference": "Bibliography",
    "equation": "Equation",
}
_RUN_PROPERTIES = {
    "code": '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>',
    "b": "<w:b/>",
    "i": "<w:i/>",
    "size": "",
    "sup": '<w:vertAlign w:val="superscript"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
}
_RULE = 'w:val="single" w:sz="6" w:color="000000"'
_UNBROKEN_ROWS = 24


def write_docx(path: Path, document: Document, images: Mapping[str, bytes]) -> None:
    word = _blank(document)
    end = word.element.body.sectPr
    for block in document.blocks:
        if isinstance(block, Paragraph):
            pieces = [_paragraph(block.text, _PARAGRAPH_STYLES.get(block.style, "Body Text"))]
        elif isinstance(block, Heading):
            pieces = [_paragraph(block.text, f"Heading {min(block.level, 3)}", "<w:pageBreakBefore/>" * block.new_page)]
        else:
            pieces = [_paragraph((Run(block.label),), "Exhibit Number"), _paragraph(block.title, "Caption")]
            pieces += [_table(block, document.text_width) if isinstance(block, Table) else _paragraph((), "Figure")]
            pieces += [_paragraph(block.note, "Exhibit Note")]
        elements = list(parse_xml(f"<w:body {nsdecls('w')}>{''.join(pieces)}</w:body>"))
        for element in elements:
            end.addprevious(element)
        if isinstance(block, Figure):
            picture = word.part.new_pic_inline(io.BytesIO(images[block.key]), Inches(block.width), Inches(block.height))
            picture.docPr.set("descr", plain_text(block.title))
            elements[2].add_r().add_drawing(picture)
    packed = io.BytesIO()
    word.save(packed)
    with zipfile.ZipFile(packed) as dated:  # python-docx stamps each member with the time
        write_zip(path, {name: dated.read(name) for name in dated.namelist()})


def _blank(document: Document) -> Any:
    word: Any = docx.Document()
    for name, (font, paragraph) in _STYLES.items():
        style = word.styles[name] if name in word.styles else word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for theme_setting in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            theme_setting.getparent().remove(theme_setting)
        for key, value in ({"name": "Times New Roman", "size": Pt(12)} | font).items():
            setattr(style.font, key, value)
        style.font.color.rgb = RGBColor(0, 0, 0)
        for key, value in ({"line_spacing": 2, "space_before": 0, "space_after": 0} | paragraph).items():
            setattr(style.paragraph_format, key, value)
    section = word.sections[0]
    section.page_width, section.page_height = (
        Pt(document.text_width + 144),
        Pt(841.9 if document.paper == "a4" else 792),
    )
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Inches(1)
    page_number = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    section.header.paragraphs[0]._p.append(parse_xml(page_number))
    about = word.core_properties
    about.title, about.author = document.title[:255], ", ".join(document.authors)[:255]
    about.comments = about.last_modified_by = ""
    about.created = about.modified = datetime.datetime.fromisoformat(RELEASE_DATE)
    for setting in word.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    return word


def _paragraph(text: Text, style: str, settings: str = "", size: int | None = None) -> str:
    """As XML, since python-docx's own objects take seconds for a report's tables."""
    known = _RUN_PROPERTIES | {"size": f'<w:sz w:val="{2 * size}"/>' if size else ""}
    runs = "".join(
        f"<w:r><w:rPr>{''.join(xml for name, xml in known.items() if name in run.styles or name == 'size')}</w:rPr>"
        f'<w:t xml:space="preserve">{escape(run.text)}</w:t></w:r>'
        for run in text
    )
    return f'<w:p><w:pPr><w:pStyle w:val="{style.replace(" ", "")}"/>{settings}</w:pPr>{runs}</w:p>'


def _alignment(table: Table, position: int) -> str:
    if table.columns[position].numeric:
        return '<w:jc w:val="right"/>'
    return '<w:ind w:left="160"/>' * follows_numbers(table, position)


def _table(table: Table, available: float) -> str:
    widths = table_widths(table, available)
    twips, size = [round(width * 20) for width in widths.columns], widths.font_size if widths.font_size != 10 else None
    keep = "<w:keepNext/>" * (len(table.rows) <= _UNBROKEN_ROWS)

    def cell(text: Text, first: int, count: int, settings: str, ruled: bool = False) -> str:
        span = f'<w:gridSpan w:val="{count}"/>' * (count > 1)
        rule = f'<w:tcBorders><w:bottom {_RULE}/></w:tcBorders><w:vAlign w:val="bottom"/>' * ruled
        width = f'<w:tcW w:w="{sum(twips[first : first + count])}" w:type="dxa"/>'
        return f"<w:tc><w:tcPr>{width}{span}{rule}</w:tcPr>{_paragraph(text, 'Table Text', settings, size)}</w:tc>"

    def row(cells: list[str], header: bool = False) -> str:
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * header}</w:trPr>{''.join(cells)}</w:tr>"

    aligned, rows = [_alignment(table, i) for i in range(len(table.columns))], []
    if any(column.group for column in table.columns):
        groups, centered = column_groups(table), '<w:keepNext/><w:jc w:val="center"/>'
        starts = accumulate((len(own) for _, own in groups), initial=0)
        rows.append(
            row([cell(g, i, len(own), centered, bool(g)) for (g, own), i in zip(groups, starts, strict=False)], True)
        )
    rows.append(
        row([cell(c.header, i, 1, "<w:keepNext/>" + aligned[i], True) for i, c in enumerate(table.columns)], True)
    )
    for own in table.rows:
        if len(own.cells) == 1:
            rows.append(row([cell(own.cells[0], 0, len(twips), "<w:keepNext/>")]))
        else:
            settings = ['<w:ind w:left="200"/>' if own.indented else aligned[0], *aligned[1:]]
            rows.append(row([cell(text, i, 1, keep + settings[i]) for i, text in enumerate(own.cells)]))
    margins = "".join(f'<w:{side} w:w="{6 * widths.font_size}" w:type="dxa"/>' for side in ("left", "right"))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(twips)}" w:type="dxa"/><w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/>'
        f'</w:tblBorders><w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )
