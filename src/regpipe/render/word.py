"""The document as an APA manuscript in Word's format, with real styles, headings and tables."""

import datetime
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Pt, RGBColor

from regpipe import RELEASE_DATE
from regpipe.render import word_xml
from regpipe.report.document import Block, Document, Figure, Heading, Paragraph, Run, Table, plain_text
from regpipe.zips import write_zip

_LONGEST_PROPERTY = 255
_CENTER = WD_ALIGN_PARAGRAPH.CENTER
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
    "Header": ({}, {"alignment": WD_ALIGN_PARAGRAPH.RIGHT, "line_spacing": 1}),
    "List Bullet": ({}, {}),
    "Bibliography": ({}, {"left_indent": _HALF_INCH, "first_line_indent": -_HALF_INCH}),
    "Equation": ({}, {"left_indent": _HALF_INCH}),
    "Exhibit Number": ({"bold": True}, {"space_before": Pt(12), **_KEPT}),
    "Caption": ({"italic": True}, {"line_spacing": 1, "space_after": Pt(8), **_KEPT}),
    "Figure": ({}, {"line_spacing": 1, **_KEPT}),
    "Table Text": (
        {"size": Pt(word_xml.TABLE_FONT_SIZE)},
        {"line_spacing": 1, "space_before": Pt(2), "space_after": Pt(2)},
    ),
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


def write_docx(path: Path, document: Document, images: Mapping[str, bytes]) -> None:
    """`images` holds each figure's PNG under its key."""
    word = _blank(document)
    end = word.element.body.sectPr
    for block in document.blocks:
        elements = list(parse_xml(f"<w:body {nsdecls('w')}>{_block(block, document.text_width)}</w:body>"))
        for element in elements:
            end.addprevious(element)
        if isinstance(block, Figure):
            _number, _caption, frame, _note = elements
            picture = word.part.new_pic_inline(io.BytesIO(images[block.key]), Inches(block.width), Inches(block.height))
            picture.docPr.set("descr", plain_text(block.title))
            frame.add_r().add_drawing(picture)
    packed = io.BytesIO()
    word.save(packed)
    with zipfile.ZipFile(packed) as dated:  # python-docx stamps each member with the time
        write_zip(path, {name: dated.read(name) for name in dated.namelist()})


def _block(block: Block, width: float) -> str:
    if isinstance(block, Paragraph):
        return word_xml.paragraph(block.text, _PARAGRAPH_STYLES.get(block.style, "Body Text"))
    if isinstance(block, Heading):
        page_break = "<w:pageBreakBefore/>" if block.new_page else ""
        return word_xml.paragraph(block.text, f"Heading {min(block.level, 3)}", page_break)
    content = word_xml.table(block, width) if isinstance(block, Table) else word_xml.paragraph((), "Figure")
    return (
        word_xml.paragraph((Run(block.label),), "Exhibit Number")
        + word_xml.paragraph(block.title, "Caption")
        + content
        + word_xml.paragraph(block.note, "Exhibit Note")
    )


def _blank(document: Document) -> Any:
    word: Any = docx.Document()
    _set_styles(word.styles)
    _set_page(word.sections[0], document)
    about = word.core_properties
    about.title = document.title[:_LONGEST_PROPERTY]
    about.author = ", ".join(document.authors)[:_LONGEST_PROPERTY]
    about.comments = about.last_modified_by = ""
    about.created = about.modified = datetime.datetime.fromisoformat(RELEASE_DATE)
    for setting in word.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    return word


def _set_styles(styles: Any) -> None:
    for name, (font, paragraph) in _STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for theme_setting in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            theme_setting.getparent().remove(theme_setting)
        for key, value in ({"name": "Times New Roman", "size": Pt(12)} | font).items():
            setattr(style.font, key, value)
        style.font.color.rgb = RGBColor(0, 0, 0)
        for key, value in ({"line_spacing": 2, "space_before": 0, "space_after": 0} | paragraph).items():
            setattr(style.paragraph_format, key, value)


def _set_page(section: Any, document: Document) -> None:
    margin = Inches(1)
    section.page_width = Pt(document.text_width + 2 * margin.pt)
    section.page_height = Pt(841.9 if document.paper == "a4" else 792)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = margin
    page_number = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    section.header.part.element.find(qn("w:p")).append(parse_xml(page_number))
