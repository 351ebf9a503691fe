"""Builds the document, and the few lines that a run ends with."""

from pathlib import Path

from regpipe.data.joining.messages import join_summary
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
    joined_files: list[DataFile] | None,
    software: dict[str, str],
    summary: Path,
) -> Document:
    in_order = list(sections.values())
    front = Front(title=title, authors=authors, note=note, paper=paper, data=data, identify=identify)
    reading = in_order[0].reading
    joined_checksums = tuple(file.checksum for file in joined_files or ())
    provenance = Provenance(reading, data_file.checksum, software, joined_checksums)
    document = assemble(templates.folder, front, in_order, provenance, full=full)
    lines = [*map(join_summary, reading.joins), *console_text(in_order), font_warning(document.texts())]
    summary.write_bytes("".join(f"{line}\n" for line in lines if line).encode())
    return document
