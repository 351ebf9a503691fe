"""Reading data files. Each format's library is imported only when a file needs it."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.cells import identifiers
from regpipe.data.numbers import decimals_seen
from regpipe.data.readers.codebook import with_codebook
from regpipe.data.readers.size import check_size
from regpipe.data.table import RawColumn, RawTable
from regpipe.errors import refusal
from regpipe.names import quote
from regpipe.study.files import data_file
from regpipe.study.schema import FileOptions

_READERS = {
    "delimited": (".csv", ".tsv", ".txt", ".tab", ".dat"),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "statistical": (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
    "columnar": (".parquet", ".pq"),
}
_SAMPLED_CELLS = 200_000


def read_table(folder: Path, path: str, options: FileOptions) -> RawTable:
    file = data_file(folder, path)
    reader = next((name for name, suffixes in _READERS.items() if file.suffix.lower() in suffixes), None)
    if file.suffix.lower() == ".sas7bcat":
        raise refusal(f"{quote(path)} is a SAS catalogue of labels, with no cases. Name it as the codebook instead.")
    if reader is None:
        known = " ".join(suffix for suffixes in _READERS.values() for suffix in suffixes)
        raise refusal(f"{quote(path)} is not a kind of file that regpipe reads. Save it as one of: {known}")
    if not file.stat().st_size:
        raise refusal(f"{quote(path)} is empty. Export the data again.")
    codebook = data_file(folder, options.codebook) if options.codebook else None
    table = import_module(f"{__name__}.{reader}").read(file, options, codebook)
    if codebook and codebook.suffix.lower() != ".sas7bcat":
        table = with_codebook(table, file.name, codebook)
    if reader in ("delimited", "workbook"):
        table = _without_empty_rows(table)
    return finish(table, file.name, options)


def finish(table: RawTable, name: str, options: FileOptions) -> RawTable:
    """Checks the size, and notes what the file as a whole says about decimal marks."""
    check_size(name, table.rows, len(table.columns), limits.DATA_CELLS)
    if not table.rows:
        raise refusal(f"{quote(name)} has column names but no data rows. Export it again with the responses.")
    texts = [column.texts for column in table.columns if column.texts is not None]
    seen = decimals_seen([arrays.unpacked(cells[: max(200, _SAMPLED_CELLS // len(texts))]) for cells in texts])
    reading = replace(table.reading, file=name, rows=table.rows, columns=len(table.columns))
    return replace(table, reading=replace(reading, decimal=options.decimal, decimals_seen=seen))


def _without_empty_rows(table: RawTable) -> RawTable:
    """Empty rows at the end are not data. One further up is someone who answered nothing, unless rows have IDs."""
    filled = np.zeros(table.rows, bool)
    for column in table.columns:
        filled |= column.filled
        if filled.all():
            return table
    rows = np.flatnonzero(filled)
    if len(rows) and not any(_names_every_row(column.take(rows)) for column in table.columns[:2] + table.columns[-1:]):
        rows = np.arange(rows[-1] + 1)
    columns = [column.take(rows) for column in table.columns]
    return RawTable(columns, len(rows), replace(table.reading, empty_rows=table.rows - len(rows)))


def _names_every_row(column: RawColumn) -> bool:
    names = identifiers(column)
    has_decimals = any(mark in (name or "") for name in names[:100].to_pylist() for mark in ".,")
    return not has_decimals and len(arrays.encode(names)[1]) == len(names)
