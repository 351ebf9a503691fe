"""The write-up: every model's sections between the title and the references.

Neither this nor the views that it runs imports any statistics, so that a new title is quick.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from regpipe.data.records import Reading
from regpipe.names import tidy
from regpipe.report.document import Block, Document, Figure, Paragraph, Run, Table, plain_text
from regpipe.report.faults import blaming_templates
from regpipe.report.markup import numbered
from regpipe.report.parts import Overview, Section
from regpipe.report.words import Words, load_words
from regpipe.report.writer import Writer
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
    joined_checksums: tuple[str, ...] = ()  # in the order of the reading's joins


@dataclass(frozen=True)
class StudyContext:
    """What the views of the whole study are built from."""

    front: Front
    sections: list[Section]
    provenance: Provenance
    full: bool
    words: Words

    @cached_property
    def overviews(self) -> list[Overview]:
        return [fit.overview for section in self.sections for fit in section.fits]


def assemble(folder: Path, study: Front, sections: list[Section], provenance: Provenance, *, full: bool) -> Document:
    words = load_words(folder)
    context = StudyContext(study, sections, provenance, full, words)
    sections = _with_each_sample_once(sections, Writer(folder, context, words, prefix="", charts={}))
    blocks = Writer(folder, replace(context, sections=sections), words, prefix="", charts={}).blocks("report")
    with blaming_templates(folder, "report.j2"):
        blocks = numbered(blocks, words["report"])
    return Document(
        title=_title(blocks),
        authors=[tidy(author) for author in study.authors],
        paper=study.paper,
        blocks=[_with_note_label(block, words["report"]["note"]) for block in blocks],
    )


def _with_each_sample_once(sections: list[Section], writer: Writer) -> list[Section]:
    """A model whose participants have been described already refers back to that."""
    first_models: dict[tuple[object, ...], str] = {}
    shortened = []
    for section in sections:
        first = first_models.setdefault((section.sample_key, *map(_content, section.participants)), section.name)
        shown = [block for block in section.participants if block in section.method]  # a template may leave it out
        if shown and first != section.name:
            start = section.method.index(shown[0])
            rest = [block for block in section.method[start:] if block not in shown]
            reference = writer.blocks("method/same_participants", first)
            shortened.append(replace(section, method=section.method[:start] + reference + rest))
        else:
            shortened.append(section)
    return shortened


def _content(block: Block) -> object:
    """Without the keys, which differ from model to model."""
    return replace(block, key="") if isinstance(block, Table | Figure) else plain_text(block.text)


def _title(blocks: list[Block]) -> str:
    for block in blocks:
        if isinstance(block, Paragraph) and block.style == "title":
            return plain_text(block.text)
    return ""


def _with_note_label(block: Block, label: str) -> Block:
    if isinstance(block, Table | Figure) and block.note:
        return replace(block, note=(Run(label, frozenset("i")), Run(" "), *block.note))
    return block


def console_text(sections: list[Section]) -> list[str]:
    """The headline and the warnings of each model. What its outcomes share is said once."""
    lines: list[str] = []
    for section in sections:
        blocks = [block for fit in section.fits for block in fit.console]
        lines += dict.fromkeys(plain_text(block.text) for block in blocks if isinstance(block, Paragraph))
    return lines
