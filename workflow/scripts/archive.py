"""Writes archive.zip, and the note of what went in."""

from pathlib import Path

from regpipe.archive.build import build_archive
from regpipe.data.table import RawTable
from regpipe.engine.fingerprints import TemplateFiles
from regpipe.errors import refusal
from regpipe.stages.preparation import table as reading
from regpipe.study.files import data_paths
from regpipe.study.schema import Study
from regpipe.study.settings import DataFile, data_file_of


def run(
    table: RawTable,
    results_json: Path,
    *,
    study: Study,
    study_text: str | None,
    data_file: DataFile,
    checksums: dict[str, str],
    templates: TemplateFiles,
    archive: Path,
    contents: Path,
) -> None:
    if study.archive.data == "raw" and study_text is None:
        raise refusal(
            "A raw archive holds the study file as it is typed. Put what --config or --configfile gave into that file."
        )
    tables = {data_file.path: table}
    for path in data_paths(study)[1:]:
        tables[path] = reading.run(data_file=data_file_of(study, path, data_file.folder, checksums))
    note = build_archive(archive, templates.folder, study, tables, checksums, results_json)
    contents.write_bytes(note.encode())
