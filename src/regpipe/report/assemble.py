"""The write-up: every model's sections between the title and the references."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from regpipe.data.records import Reading
from regpipe.names import tidy
from regpipe.report.document import Document, Figure, Paragraph, Run, Table, plain_text
from regpipe.report.markup import numbered
from regpipe.report.parts import Section
from regpipe.report.templates import Writer, blaming_templates
from regpipe.report.words import load_words
from regpipe.study.schema import DataSpec


@dataclass(frozen=True)
class Front:
    """The study's keys that the write-up reads."""

    title: str | None
    authors: list[str]
    note: str | None
    paper: str
    data: DataSpec
    identify: str


@dataclass(frozen=True)
class Provenance:
    reading: Reading
    checksum: str
    software: dict[str, str]


def assemble(folder: Path, study: Front, sections: list[Section], provenance: Provenance, *, full: bool) -> Document:
    words, overviews = load_words(folder), [fit.overview for section in sections for fit in section.fits]
    comparable = defaultdict(list)
    for overview in overviews:
        comparable[overview.comparable].append(overview)
    written = [block for section in sections for block in section.blocks]
    prose = "\n".join(plain_text(b.note if isinstance(b, Table | Figure) else b.text) for b in written)
    context = {
        "study": study,
        "sections": sections,
        "overviews": overviews,
        "comparable": [group for group in comparable.values() if len(group) > 1],
        "cites": lambda author, year: bool(re.search(rf"{re.escape(author)}.{{0,25}}\b{year}\)", prose)),
        "changes": {name: own for section in reversed(sections) for name, own in section.changes.items()},
        "full": full,
        "words": words,
        **vars(provenance),
    }
    with blaming_templates(folder, "report.j2"):
        blocks = numbered(Writer(folder, "", {}, context, None).blocks("report"), words["report"])
    note = (Run(words["report"]["note"], frozenset("i")), Run(" "))
    blocks = [replace(b, note=note + b.note) if isinstance(b, Table | Figure) and b.note else b for b in blocks]
    titles = [plain_text(block.text) for block in blocks if isinstance(block, Paragraph) and block.style == "title"]
    return Document(titles[0] if titles else "", [tidy(author) for author in study.authors], study.paper, blocks)


def console_text(sections: list[Section]) -> list[str]:
    """The headline and the warnings of each model."""
    by_model = ([block for fit in section.fits for block in fit.console] for section in sections)
    texts = ([plain_text(block.text) for block in blocks if isinstance(block, Paragraph)] for blocks in by_model)
    return [line for lines in texts for line in dict.fromkeys(lines)]
