"""CSV files that a spreadsheet opens with the users' text still text."""

import codecs
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from regpipe.data import arrays
from regpipe.data.cases import Cases
from regpipe.data.variables import Categorical, Variable
from regpipe.names import inert

Column: TypeAlias = np.ndarray | pa.Array


def inert_texts(texts: pa.Array) -> pa.Array:
    """As `inert`, for a whole column."""
    if not arrays.to_mask(pc.match_substring_regex(texts, r"^\s*[=+\-@]")).any():
        return texts
    distinct = texts.dictionary_encode()
    return arrays.from_texts([inert(text) for text in distinct.dictionary.to_pylist()]).take(distinct.indices)


def case_columns(cases: Cases) -> list[tuple[str, Column]]:
    ids = [] if cases.ids is None else [("case", inert_texts(arrays.take(cases.ids, cases.rows)))]
    return [("row", cases.rows + 1), *ids]


def variable_column(variable: Variable) -> Column:
    if isinstance(variable, Categorical):
        return arrays.take(arrays.from_texts([None, *map(inert, variable.levels)]), variable.codes + 1)
    return variable.values


def write_csv(path: Path, columns: list[tuple[str, Column]]) -> None:
    cells = [arrays.from_numbers(values) if isinstance(values, np.ndarray) else values for _, values in columns]
    table = pa.Table.from_arrays(cells, names=[inert(name) for name, _ in columns])
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel misreads accents
        arrow_csv.write_csv(table, file, arrow_csv.WriteOptions(batch_size=8192))
