"""Writes one model's text, and saves each of its tables as CSV."""

from regpipe.engine.task import Stored, Task
from regpipe.report.sections import Options, write_section
from regpipe.report.tables import table_csv


def main(task: Task) -> Stored:
    fits = {job.folder: results for job, results in task.results().items()}
    options = Options(task.full, task.study.case_data, task.study.seed, task.study.identify == "reports")
    section = write_section(task.folder, task.model, fits, options)
    for table in section.tables:
        folder, _, name = table.key.rpartition("/")
        task.output(f"tables/{name}.csv", folder).write_bytes(table_csv(table).encode())
    return {"section": section}
