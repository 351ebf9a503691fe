"""Writes archive.zip, and the note of what went in."""

from pathlib import Path

from regpipe.archive.build import build_archive
from regpipe.data.joining.join import joined_table
from regpipe.data.joining.second_files import joined_second_table
from regpipe.data.table import RawTable
from regpipe.engine.fingerprints import TemplateFiles
from regpipe.errors import refusal
from regpipe.stages.preparation import table as reading
from regpipe.study.files import data_paths
from regpipe.study.schema import Study
from regpipe.study.settings import DataFile, data_file_of


def run(
    table: RawTable,
    joined_tables: list[RawTable] | None,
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
    main = joined_table(table, joined_tables, study)
    tables = {data_file.path: main}
    for path in data_paths(study)[1:]:
        second = reading.run(data_file=data_file_of(study, path, data_file.folder, checksums))
        tables[path] = joined_second_table(second, path, joined_tables, study, main.reading.joins)
    note = build_archive(archive, templates.folder, study, tables, checksums, results_json)
    contents.write_bytes(note.encode())
