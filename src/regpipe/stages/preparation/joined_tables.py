"""The files that the study joins to its data file, as they are."""

from pathlib import PureWindowsPath

from regpipe.data.joining.messages import about_joined_file
from regpipe.data.table import RawTable
from regpipe.errors import Problems
from regpipe.stages.preparation import table
from regpipe.study.settings import DataFile


def run(*, joined_files: list[DataFile]) -> list[RawTable]:
    problems = Problems()
    tables = []
    for number, file in enumerate(joined_files):
        with problems.gather("data", "join", number):
            tables.append(read(file))
    problems.raise_any()
    return tables


def read(file: DataFile) -> RawTable:
    with about_joined_file(PureWindowsPath(file.path).name):
        return table.run(data_file=file)
