"""A data file, as it is."""

from regpipe.data.readers import read_table
from regpipe.data.table import RawTable
from regpipe.errors import RegpipeError
from regpipe.names import quote
from regpipe.study import files
from regpipe.study.settings import DataFile


def run(*, data_file: DataFile) -> RawTable:
    table = read_table(data_file.folder, data_file.path, data_file.options)
    for path, checksum in data_file.checksums.items():
        if files.checksum(files.data_file(data_file.folder, path)) != checksum:
            raise RegpipeError(f"{quote(path)} changed during the run. Run again.")
    return table
