"""The keys of a model that name a column of its design, and how each such column is treated.

A key needs its field in `SampleSpec`, its entry in `ROLES` and its field in `Design`. Cleaning, listwise deletion,
disclosure and archives all follow from the entry.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from regpipe import limits
from regpipe.data.cleaning.categories import as_categorical, group_codes
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.entries.dates import parse_dates
from regpipe.errors import refusal
from regpipe.names import quote
from regpipe.study.schema import SampleSpec, SecondFile


@dataclass(frozen=True)
class Numbered:
    """Groups that are published as Cluster 1, Cluster 2 and so on, as only who shares one matters."""

    word: str
    note: str  # what an archive's README says of it


@dataclass(frozen=True)
class Ranked:
    """Values that are published as their ranks, as only their order matters."""

    note: str


@dataclass(frozen=True, kw_only=True)
class Role:
    key: str  # in SampleSpec
    field: str  # in Design
    read: Callable[[ColumnValues], np.ndarray]  # gives numbers with NaN for a gap, or group codes with -1
    gap_deletes_case: bool
    stand_in: Numbered | Ranked | None  # what an archive of cleaned data holds in its place; None for its numbers
    second_files: tuple[SecondFile, ...] = ()  # those that must have it too
    zero_excludes_case: bool = False
    check: Callable[[ColumnValues, SampleSpec], None] | None = None  # against the model's other keys, once read

    def column_named_by(self, model: SampleSpec) -> str | None:
        """A key holds the name itself, or a section with the name under `column`."""
        stated = getattr(model, self.key)
        return stated if stated is None or isinstance(stated, str) else stated.column


def _weights(column: ColumnValues) -> np.ndarray:
    column.require_numbers()
    column.apply_range()
    is_negative = column.cells.numbers < 0
    if is_negative.any():
        raise refusal(
            f"A weight cannot be negative, but {quote(column.name)} has {column.examples(is_negative)}. "
            "Correct the data, or add the value to missing_codes."
        )
    weights = column.as_numeric().values
    if not (weights > 0).any():
        raise refusal(f"Every weight in {quote(column.name)} is zero or missing, so no case is left. Check the column.")
    return weights


def _check_counts(column: ColumnValues, model: SampleSpec) -> None:
    if model.weight_kind != "frequency":
        return
    name = quote(column.name)
    is_fraction = column.cells.numbers % 1 > 0
    if is_fraction.any():
        raise refusal(
            f"Frequency weights count cases in whole numbers, but {name} has {column.examples(is_fraction)}. "
            "For survey weights use kind: sampling."
        )
    if np.nansum(column.cells.numbers_by_row()) > limits.FREQUENCY_TOTAL:
        raise refusal(f"The counts in {name} add up to more than the limit of {limits.FREQUENCY_TOTAL:,} cases.")


def _sequence(column: ColumnValues) -> np.ndarray:
    """Numbers that sort as the column does: itself, the ranks of its dates, or its declared levels."""
    cells = column.cells
    if column.spec.levels:
        codes = as_categorical(column).codes
        return np.where(codes < 0, np.nan, codes)
    if not cells.words:
        return cells.numbers_by_row()
    is_no_date = ~cells.blank & ~cells.dates()
    if is_no_date.any():
        days = parse_dates(cells.word_array(), column.spec.dates, column.name)
        is_no_date = ~cells.blank & np.isnan(days)
        if not is_no_date.any():
            return days[cells.codes]
        raise refusal(
            f"order needs numbers, dates or levels, but {quote(column.name)} has "
            f"{column.examples(is_no_date & cells.mask(cells.words)) or 'both numbers and dates'}."
        )
    dates = [word.replace("T", " ") for word in cells.words.values()]
    ranks = np.full(len(cells.numbers), np.nan)
    ranks[list(cells.words)] = np.unique(dates, return_inverse=True)[1]
    return ranks[cells.codes]


ROLES = (
    Role(
        key="weights",
        field="weights",
        read=_weights,
        check=_check_counts,
        gap_deletes_case=True,
        zero_excludes_case=True,
        stand_in=None,
        second_files=("validation",),
    ),
    Role(
        key="cluster",
        field="clusters",
        read=group_codes,
        gap_deletes_case=True,
        stand_in=Numbered("Cluster", note="clusters are numbered"),
    ),
    Role(
        key="order",
        field="order",
        read=_sequence,
        gap_deletes_case=False,
        stand_in=Ranked(note="an order is given as ranks"),
    ),
)


def with_roles(columns: Mapping[str, str]) -> Iterator[tuple[Role, str]]:
    """Takes the names of columns by their keys, as a recipe has them."""
    return ((role, columns[role.key]) for role in ROLES if role.key in columns)
