"""CSV files that a spreadsheet opens with the users' text still text."""

import codecs
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from regpipe.data import arrays
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Categorical, Variable
from regpipe.names import inert

Column: TypeAlias = np.ndarray | pa.Array
_CELLS_AT_ONCE = 200_000
_THREADS = 2
_PIECES_IN_MEMORY = 4 * _THREADS


def inert_texts(texts: pa.Array) -> pa.Array:
    """As `inert`, for a whole column."""
    if not arrays.matching(texts, r"^\s*[=+\-@]").any():
        return texts
    distinct = texts.dictionary_encode()
    return arrays.from_texts([inert(text) for text in distinct.dictionary.to_pylist()]).take(distinct.indices)


def case_columns(cases: Cases) -> list[tuple[str, Column]]:
    columns: list[tuple[str, Column]] = [("row", cases.rows + 1)]
    if cases.ids is not None:
        columns.append(("case", inert_texts(arrays.take(cases.ids, cases.rows))))
    return columns


def variable_column(variable: Variable) -> Column:
    if isinstance(variable, Categorical):
        return arrays.take(arrays.from_texts([None, *map(inert, variable.levels)]), variable.codes + 1)
    return variable.values


def write_csv(path: Path, columns: list[tuple[str, Column]]) -> None:
    cells = [arrays.from_numbers(values) if isinstance(values, np.ndarray) else values for _, values in columns]
    table = pa.Table.from_arrays(cells, names=[inert(name) for name, _ in columns])
    step = max(1, _CELLS_AT_ONCE // len(columns))

    def as_text(start: int) -> pa.Buffer:
        text = pa.BufferOutputStream()
        arrow_csv.write_csv(table.slice(start, step), text, arrow_csv.WriteOptions(include_header=not start))
        return text.getvalue()

    starts = range(0, len(table) or 1, step)
    # Writing out the digits is the slowest step of a large study, and pyarrow does it on one core.
    with path.open("wb") as file, ThreadPoolExecutor(_THREADS) as threads:
        file.write(codecs.BOM_UTF8)  # without it, Excel misreads accents
        for first in range(0, len(starts), _PIECES_IN_MEMORY):
            file.writelines(threads.map(as_text, starts[first : first + _PIECES_IN_MEMORY]))
