"""Which of the data's own words could identify someone, and so stay out of whatever is handed on."""

from collections.abc import Iterable

from regpipe.data.entries.cells import GAP_MARKS, Cells
from regpipe.data.entries.ladders import is_stock_answer
from regpipe.data.entries.survey_tools import PLACEHOLDERS
from regpipe.names import as_number, matches

WITHHELD = "[…]"
# An answer that fewer gave may be a write-in.
FEWEST_ROWS = 5
_LEAST_SHARE = 0.05


def is_plain(value: str) -> bool:
    """Says nothing of anyone, whoever gave it. A long number may be a telephone's."""
    if as_number(value) is not None:
        digits = value.lstrip("-")
        return len(digits) <= 6 or len(set(digits)) <= 2
    return len(value) <= 2 or value.casefold() in GAP_MARKS or value in PLACEHOLDERS or is_stock_answer(value)


def is_of_the_most(count: int, rows: int) -> bool:
    """An answer for which a few are excluded may be a diagnosis or the like. One that most rows have marks nobody."""
    return count >= FEWEST_ROWS and count > rows / 2


def could_be_a_write_in(value: str, rows: int, options: Iterable[str]) -> bool:
    """For an answer that the study itself singles out, and that a report must name if it can."""
    return rows < FEWEST_ROWS and not is_plain(value) and not matches(value, options)


def public_values(cells: Cells, values: Iterable[str], *, is_item: bool = False) -> set[str]:
    """Those that are plain, or options that the file labels, or that many rows have."""
    least = FEWEST_ROWS if is_item else max(FEWEST_ROWS, _LEAST_SHARE * len(cells.codes))  # a rating's end may be rare
    options = set(cells.labels.values())
    return {
        value
        for value in values
        if is_plain(value) or value in options or cells.counts[cells.find(value)].sum() >= least
    }
