"""pandas DataFrames, for the library."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regpipe.data.readers.columnar import column_from_arrow
from regpipe.data.records import Reading
from regpipe.data.table import Metadata, RawColumn, RawTable, cell_text, column_from_cells
from regpipe.names import tidy


def frame_table(frame: pd.DataFrame) -> RawTable:
    return RawTable([_column(str(name), series) for name, series in frame.items()], len(frame), Reading("DataFrame"))


def _column(name: str, series: pd.Series) -> RawColumn:
    if series.dtype == np.float64:
        return RawColumn(tidy(name), series.to_numpy())
    worded = pd.IntervalDtype | pd.PeriodDtype
    if isinstance(series.dtype, worded):
        series = series.astype(str)
    elif isinstance(series.dtype, pd.CategoricalDtype) and isinstance(series.dtype.categories.dtype, worded):
        series = series.cat.rename_categories(str)  # such as pd.cut gives
    try:
        cells = pa.array(series, from_pandas=True)
    except pa.ArrowException:  # values of several types
        return column_from_cells(tidy(name), series.astype(object).where(series.notna(), None).tolist(), Metadata())
    return column_from_arrow(name, cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)


def stated_levels(frame: pd.DataFrame, variables: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The variables, with each pandas Categorical's own levels unless the caller says otherwise."""
    stated = dict(variables)
    for name, dtype in frame.dtypes.items():
        if not isinstance(dtype, pd.CategoricalDtype):
            continue
        keys = stated.get(str(name), {})
        if keys.get("type") != "numeric" and not keys.keys() & {"levels", "recode", "replace"}:
            stated[str(name)] = keys | {"levels": [cell_text(level) for level in dtype.categories.tolist()]}
    return stated
