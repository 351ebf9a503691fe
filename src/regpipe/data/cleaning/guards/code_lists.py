"""Several missing codes typed as one, such as 98, 99 without brackets, which would match no cell."""

import re

import numpy as np
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.table import RawTable
from regpipe.names import as_number, number_text, quote

_SPAN = re.compile(r"(\S+?)(?: (?:to|thru|through) |:|\.\.| ?[-–] ?)(\S+)", re.IGNORECASE)


def _numbers_in(code: str) -> list[float]:
    """Nothing, unless it is several numbers."""
    if as_number(code) is not None:
        return []
    span = _SPAN.fullmatch(code)
    pieces = span.groups() if span else re.split(r"[,;] *| +", code)
    numbers = [number for number in map(as_number, pieces) if number is not None]
    return numbers if len(numbers) == len(pieces) else []


def _is_in_some_cell(code: str, table: RawTable) -> bool:
    """As when a person ticked both 2 and 3."""
    for column in table.columns:
        if column.texts is not None:
            _, distinct = arrays.entries(column.texts)
            if arrays.to_mask(pc.match_substring(distinct, code)).any():
                return True
    return False


def _values_meant(code: str, values: np.ndarray) -> np.ndarray:
    numbers = _numbers_in(code)
    if not numbers:
        return np.empty(0)
    if _SPAN.fullmatch(code):
        return np.unique(values[(values >= min(numbers)) & (values <= max(numbers))])
    with_decimal_comma = as_number(code.replace(",", "."))
    return np.unique(values[np.isin(values, np.array([*numbers, with_decimal_comma], float))])


def refuse_run_together(column: ColumnValues, table: RawTable) -> None:
    for code in column.unused_codes:
        meant = _values_meant(code, column.cells.numbers)
        if len(meant) and not _is_in_some_cell(code, table):
            raise column.refuse(
                f"The missing code {quote(code)} is not one number. List each in brackets, with a point for decimals. "
                f"For {quote(column.name)}, that may be missing_codes: [{', '.join(map(number_text, meant[:12]))}]",
                "missing_codes",
            )
