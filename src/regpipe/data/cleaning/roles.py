"""The columns that describe the design: weights, clusters and order."""

import numpy as np

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.categories import as_categorical, refuse_gap_marks
from regpipe.data.cleaning.exclusion import ISO_DATE
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.entries.cells import identifiers
from regpipe.errors import refusal
from regpipe.names import quote
from regpipe.study.schema import WeightKind


def checked_weights(column: ColumnValues, kind: WeightKind | None) -> np.ndarray:
    column.require_numbers()
    column.apply_range()
    name, numbers = quote(column.name), column.cells.numbers
    if (numbers < 0).any():
        raise refusal(
            f"A weight cannot be negative, but {name} has {column.examples(numbers < 0)}. "
            "Correct the data, or add the value to missing_codes."
        )
    weights = column.as_numeric().values
    if not (weights > 0).any():
        raise refusal(f"Every weight in {name} is zero or missing, so no case is left. Check the column.")
    if kind == "frequency" and (fractional := numbers % 1 > 0).any():
        raise refusal(
            f"Frequency weights count cases in whole numbers, but {name} has {column.examples(fractional)}. "
            "For survey weights use kind: sampling."
        )
    if kind == "frequency" and np.nansum(weights) > limits.FREQUENCY_TOTAL:
        raise refusal(f"The counts in {name} add up to more than the limit of {limits.FREQUENCY_TOTAL:,} cases.")
    return weights


def cluster_codes(catalogue: Catalogue, column: ColumnValues) -> np.ndarray:
    """Numbered by first appearance, with -1 for missing. Names that differ only in case are different clusters."""
    refuse_gap_marks(column)
    cells = column.cells
    if column.spec.replace or column.spec.recode:
        names = arrays.take(arrays.from_texts(list(map(cells.text, range(len(cells.numbers))))), cells.codes)
    else:
        names = identifiers(catalogue.column(column.name).take(column.cases.rows))
    return np.where(cells.blank[cells.codes], -1, arrays.encode(names)[0])


def sequence(column: ColumnValues) -> np.ndarray:
    """Numbers that sort as the column does: itself, the ranks of its dates, or its declared levels."""
    cells = column.cells
    if column.spec.levels:
        codes = as_categorical(column).codes
        return np.where(codes < 0, np.nan, codes)
    if not cells.words:
        return cells.numbers[cells.codes]
    others = ~cells.blank & ~cells.mask(entry for entry, word in cells.words.items() if ISO_DATE.fullmatch(word))
    if others.any():
        raise refusal(
            f"order needs numbers, dates written as 2024-01-31, or levels, but {quote(column.name)} has "
            f"{column.examples(others & cells.mask(cells.words)) or 'both numbers and dates'}."
        )
    ranks = np.full(len(cells.numbers), np.nan)
    ranks[list(cells.words)] = np.unique(
        [word.replace("T", " ") for word in cells.words.values()], return_inverse=True
    )[1]
    return ranks[cells.codes]
