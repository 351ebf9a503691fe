"""Several missing codes typed as one, such as 98, 99 without brackets, which would match no cell."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.table import RawTable
from regpipe.names import as_number, number_text, quote

_SPAN = re.compile(r"(\S+?)(?: (?:to|thru|through) |:|\.\.| ?[-–] ?)(\S+)", re.IGNORECASE)


def _numbers_in(code: str) -> list[float]:
    span = _SPAN.fullmatch(code)
    pieces = list(map(as_number, span.groups() if span else re.split(r"[,;] *| +", code)))
    return [] if None in pieces or as_number(code) is not None else [piece for piece in pieces if piece is not None]


def is_run_together(code: str, columns: Iterable[pa.Array]) -> bool:
    """Not where some cell holds that very text, as when a person ticked both 2 and 3."""
    if not _numbers_in(code):
        return False
    return not any(arrays.to_mask(pc.match_substring(arrays.entries(texts)[1], code)).any() for texts in columns)


def _values_meant(code: str, values: np.ndarray) -> np.ndarray:
    if not (numbers := _numbers_in(code)):
        return np.empty(0)
    if _SPAN.fullmatch(code):
        return np.unique(values[(values >= min(numbers)) & (values <= max(numbers))])
    return np.unique(values[np.isin(values, np.array([*numbers, as_number(code.replace(",", "."))], float))])


def refuse_run_together(column: ColumnValues, table: RawTable) -> None:
    for code in column.unused_codes:
        texts = (own.texts for own in table.columns if own.texts is not None)
        if len(meant := _values_meant(code, column.cells.numbers)) and is_run_together(code, texts):
            raise column.refuse(
                f"The missing code {quote(code)} is not one number. List each in brackets, with a point for decimals. "
                f"For {quote(column.name)}, that may be missing_codes: [{', '.join(map(number_text, meant[:12]))}]",
                "missing_codes",
            )
