"""Writes archive.zip."""

from regpipe.archive.build import build_archive
from regpipe.engine.task import Stored, Task
from regpipe.study.files import data_paths


def main(task: Task) -> Stored:
    tables = {path: task.read_file(path) for path in data_paths(task.study)[1:]}
    tables = {task.study.data.path: task.load("read")["table"], **tables}
    contents = build_archive(task.output("archive.zip"), task.folder, task.study, tables, task.checksums)
    task.output("archive-contents.txt").write_bytes(contents.encode())
    return {}
