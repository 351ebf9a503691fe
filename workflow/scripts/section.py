"""Writes one model's text, and saves each of its tables as CSV."""

from regpipe.engine.fingerprints import TemplateFiles
from regpipe.engine.task import Publish
from regpipe.report.parts import Section
from regpipe.report.sections import Options, write_section
from regpipe.report.tables import table_csv
from regpipe.stages.results import Results


def run(
    results: dict[str, Results],
    *,
    name: str,
    labels: dict[str, str],
    templates: TemplateFiles,
    full: bool,
    case_data: bool,
    seed: int,
    prints_ids: bool,
    publish: Publish,
) -> Section:
    fits = {folder: fit.labelled(labels) for folder, fit in results.items()}
    section = write_section(templates.folder, name, fits, Options(full, case_data, seed, identifies=prints_ids))
    for table in section.tables:
        folder, _, table_name = table.key.rpartition("/")
        publish(f"{folder}/tables/{table_name}.csv").write_bytes(table_csv(table).encode())
    return section
