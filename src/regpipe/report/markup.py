"""From the small XML vocabulary that templates write to the blocks of a document."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree import ElementTree

from regpipe.report.document import Block, Figure, Heading, Paragraph, Run, Table, Text

_STYLES = ("i", "b", "sup", "sub", "code", "keep")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACES = re.compile(r"[ \t\r\n]+")


class MarkupError(Exception):
    pass


def _root(markup: str) -> ElementTree.Element:
    markup = _NOT_XML.sub("", markup)
    try:
        return ElementTree.fromstring(f"<root>{markup}</root>")
    except ElementTree.ParseError as error:
        line = markup.split("\n")[error.position[0] - 1].strip()[:80]
        raise MarkupError(f"its tags do not pair up, or it has a bare < or &, near: {line}") from None


def parse_text(markup: str) -> Text:
    if "<" in markup or "&" in markup or _NOT_XML.search(markup):
        return _text(_root(markup))
    text = _SPACES.sub(" ", markup).strip(" ")
    return (Run(text),) if text else ()


def parse_blocks(markup: str, placed: Sequence[list[Block]]) -> list[Block]:
    """`<placed n="2"/>` stands for blocks that were built elsewhere."""
    blocks: list[Block] = []
    root = _root(markup)
    between_blocks = [root.text or "", *(element.tail or "" for element in root)]
    stray = "".join(between_blocks).strip()
    if stray:
        raise MarkupError(f"this text is outside any paragraph: {stray[:80]}")
    for element in root:
        if element.tag == "placed":
            blocks += placed[int(element.attrib["n"])]
        elif element.tag in ("h1", "h2", "h3"):
            blocks.append(_heading(element))
        elif element.tag != "p":
            raise MarkupError(f"<{element.tag}> is not one of h1, h2, h3 and p")
        elif text := _text(element):
            blocks.append(Paragraph(text, element.get("class", "body")))
    return blocks


def _heading(element: ElementTree.Element) -> Heading:
    classes = element.get("class", "").split()
    level = int(element.tag[1])
    return Heading(level, _text(element), new_page="new-page" in classes, appendix="appendix" in classes)


def _runs(element: ElementTree.Element, styles: frozenset[str]) -> Iterator[Run]:
    yield Run(element.text or "", styles)
    for child in element:
        if child.tag == "ref":
            yield Run("?", styles, child.attrib["to"])
        elif child.tag in _STYLES:
            yield from _runs(child, styles | {child.tag})
        else:
            raise MarkupError(f"<{child.tag}> cannot stand inside a paragraph")
        yield Run(child.tail or "", styles)


def _text(element: ElementTree.Element) -> Text:
    """With white space collapsed as in HTML."""
    runs: list[Run] = []
    for run in _runs(element, frozenset()):
        text = _SPACES.sub(" ", run.text)
        if not runs or runs[-1].text.endswith(" "):
            text = text.lstrip(" ")
        if text:
            runs.append(run._replace(text=text))
    if runs:
        runs[-1] = runs[-1]._replace(text=runs[-1].text.rstrip(" "))
    return tuple(run for run in runs if run.text)


def numbered(blocks: list[Block], words: dict[str, str]) -> list[Block]:
    """Numbers the tables and figures in order, and puts those numbers where the text refers to them."""
    labels = _labels(blocks, words)
    return [
        replace(block, label=labels[block.key], note=_resolved(block.note, labels))
        if isinstance(block, Table | Figure)
        else replace(block, text=_resolved(block.text, labels))
        for block in blocks
    ]


def _labels(blocks: list[Block], words: dict[str, str]) -> dict[str, str]:
    labels = {}
    prefix = ""
    counts: Counter[str] = Counter()
    for block in blocks:
        if isinstance(block, Heading) and block.appendix:
            prefix = "A"
            counts.clear()
        elif isinstance(block, Table | Figure):
            kind = "table" if isinstance(block, Table) else "figure"
            counts[kind] += 1
            labels[block.key] = f"{words[kind]} {prefix}{counts[kind]}"
    return labels


def _resolved(text: Text, labels: dict[str, str]) -> Text:
    for run in text:
        if run.refers_to and run.refers_to not in labels:
            raise MarkupError(f"the text refers to {run.refers_to}, which is not in the report")
    return tuple(run._replace(text=labels[run.refers_to]) if run.refers_to else run for run in text)
