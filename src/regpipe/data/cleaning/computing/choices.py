"""A value from one of several columns, for if and first. Words and the labels of codes carry over."""

import numpy as np
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.table import Metadata, RawColumn
from regpipe.errors import refusal
from regpipe.names import fold, quote


def merged(choices: list[tuple[np.ndarray, RawColumn]]) -> RawColumn:
    """Takes each column with the rows that take their value from it. No row takes two."""
    rows = len(choices[0][0])
    numbers = np.full(rows, np.nan)
    texts = []
    for is_chosen, column in choices:
        if column.numbers is not None:
            np.copyto(numbers, column.numbers, where=is_chosen)
        if column.texts is not None:
            texts.append(arrays.take_where(column.texts, is_chosen))
    labels = _shared_labels([column for _, column in choices])
    return RawColumn("", numbers, pc.coalesce(*texts) if texts else None, Metadata(value_labels=labels))


def _shared_labels(columns: list[RawColumn]) -> dict[str, str]:
    """Survey tools number each copy of a question on its own, so one answer may have two codes."""
    labels: dict[str, str] = {}
    codes: dict[str, str] = {}
    for column in columns:
        for code, label in column.metadata.value_labels.items():
            if fold(labels.get(code, label)) != fold(label) or codes.get(fold(label), code) != code:
                raise refusal(
                    f"{quote(column.name)} codes {quote(label)} as {code}, and what it is merged with does not. "
                    "Give both the same codes with recode."
                )
        labels |= column.metadata.value_labels
        codes |= {fold(label): code for code, label in column.metadata.value_labels.items()}
    return labels
