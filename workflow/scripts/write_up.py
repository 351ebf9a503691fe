"""Builds the document, and the few lines that a run ends with."""

from pathlib import Path

from regpipe.engine.fingerprints import TemplateFiles
from regpipe.render.fonts import font_warning
from regpipe.report.assemble import Front, Provenance, assemble, console_text
from regpipe.report.document import Document
from regpipe.report.parts import Section
from regpipe.study.schema import DataSpec, Identify
from regpipe.study.settings import DataFile


def run(
    sections: dict[str, Section],
    *,
    title: str | None,
    authors: list[str],
    note: str | None,
    paper: str,
    data: DataSpec,
    identify: Identify,
    templates: TemplateFiles,
    full: bool,
    data_file: DataFile,
    software: dict[str, str],
    summary: Path,
) -> Document:
    in_order = list(sections.values())
    front = Front(title=title, authors=authors, note=note, paper=paper, data=data, identify=identify)
    provenance = Provenance(in_order[0].reading, data_file.checksums[data_file.path], software)
    document = assemble(templates.folder, front, in_order, provenance, full=full)
    lines = [*console_text(in_order), font_warning(document.texts())]
    summary.write_bytes("".join(f"{line}\n" for line in lines if line).encode())
    return document
