"""Parquet files, and the Arrow tables that DataFrames become."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.readers.size import check_size
from regpipe.data.records import Reading
from regpipe.data.table import Metadata, RawColumn, RawTable, column_from_cells
from regpipe.errors import refusal
from regpipe.names import quote, tidy
from regpipe.study.schema import FileOptions


def read(file: Path, _options: FileOptions, _codebook: Path | None) -> RawTable:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(file) as parquet:
            check_size(file.name, parquet.metadata.num_rows, parquet.metadata.num_columns, limits.DATA_CELLS)
            table = parquet.read()
    except (pa.ArrowException, OSError) as error:
        raise refusal(f"{quote(file.name)} cannot be read as Parquet ({error}). Export it again.") from None
    named = zip(table.column_names, table.columns, strict=True)
    columns = [column_from_arrow(name, cells.combine_chunks()) for name, cells in named]
    return RawTable(columns, table.num_rows, Reading("Parquet"))


def column_from_arrow(name: str, cells: pa.Array) -> RawColumn:
    name = tidy(name)
    cells = arrays.unpacked(cells)
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        return RawColumn(name, texts=pc.cast(cells, pa.string()))
    if not (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)):
        return column_from_cells(name, cells.to_pylist(), Metadata())
    try:
        return RawColumn(name, numbers=arrays.to_numbers(pc.cast(cells, pa.float64())))
    except pa.ArrowInvalid:  # IDs too long for a float
        return RawColumn(name, texts=pc.cast(cells, pa.string()))
