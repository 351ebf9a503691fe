"""Reading data files. Each format's library is imported only when a file needs it."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.entries.cells import identifiers
from regpipe.data.entries.numbers import decimals_seen
from regpipe.data.entries.tick_lists import are_ticks
from regpipe.data.readers.codebook import with_codebook
from regpipe.data.readers.size import check_size
from regpipe.data.records import is_guarded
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
        table = _without_empty_rows(table, options)
    return finish(table, file.name, options)


def finish(table: RawTable, name: str, options: FileOptions) -> RawTable:
    """Checks the size, and notes what the file as a whole says about decimal marks."""
    check_size(name, table.rows, len(table.columns), limits.DATA_CELLS)
    if not table.rows:
        raise refusal(f"{quote(name)} has column names but no data rows. Export it again with the responses.")
    texts = [column.texts for column in table.columns if column.texts is not None]
    samples = [arrays.unpacked(cells[: max(200, _SAMPLED_CELLS // len(texts))]) for cells in texts]
    if is_guarded(options):
        samples = [cells for cells in samples if not _holds_ticks(cells, table.reading.delimiter)]
    reading = replace(
        table.reading,
        file=name,
        rows=table.rows - len(table.empty),
        columns=len(table.columns),
        decimal=options.decimal,
        decimals_seen=decimals_seen(samples),
        read_as=options.read_as,
    )
    return replace(table, reading=reading)


def _holds_ticks(cells: pa.Array, delimiter: str | None) -> bool:
    if not arrays.to_mask(pc.match_substring(cells, ",")).any():
        return False
    return are_ticks(filter(None, cells.unique()[:1000].to_pylist()), decimal_commas_expected=delimiter == ";")


def _without_empty_rows(table: RawTable, options: FileOptions) -> RawTable:
    """An empty row is nobody. Where only their positions name the rows, one among them keeps its number."""
    filled = np.zeros(table.rows, bool)
    for column in table.columns:
        filled |= column.filled
        if filled.all():
            return table
    rows = np.flatnonzero(filled)
    may_hold_ids = table.columns[:2] + table.columns[-1:]
    # An archive's rows must keep the numbers that they had in the original.
    if len(rows) and (options.codebook or not any(_names_every_row(column.take(rows)) for column in may_hold_ids)):
        rows = np.arange(rows[-1] + 1)
    empty = np.flatnonzero(~filled[rows]).tolist() if is_guarded(options) else []
    reading = replace(table.reading, empty_rows=table.rows - len(rows) + len(empty))
    return RawTable([column.take(rows) for column in table.columns], len(rows), reading, empty)


def _names_every_row(column: RawColumn) -> bool:
    names = identifiers(column)
    has_decimals = arrays.matching(names[:100], "[.,]").any()
    return not has_decimals and arrays.count_distinct(names) == len(names)
