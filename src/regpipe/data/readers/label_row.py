"""Telling a row of labels under the column names from the first case."""

import re
from collections import Counter

from regpipe.data.entries.cells import GAP_MARKS
from regpipe.data.entries.sentinels import is_non_answer
from regpipe.data.entries.survey_tools import PLACEHOLDERS
from regpipe.data.table import Metadata
from regpipe.names import fold

NUMBER_LIKE = re.compile(r"[-+$€£]?[\d.,' ]*\d%?")
_FEWEST_BELOW = 5


def is_label_row(row: list[str], below: list[list[str]]) -> bool:
    """It has words wherever the rows below have numbers, and none of the answers that they repeat."""
    if any(NUMBER_LIKE.fullmatch(cell) or _is_no_answer(cell) for cell in row):
        return False
    numeric = closed = unlabelled = 0
    for position, cell in enumerate(row):
        answers = [other[position] for other in below if position < len(other) and other[position]]
        answers = [answer for answer in answers if not _is_no_answer(answer)]
        counts = Counter(map(fold, answers))
        if len(answers) < _FEWEST_BELOW:
            continue
        if fold(cell) in counts:
            return False
        is_numeric = sum(bool(NUMBER_LIKE.fullmatch(answer)) for answer in answers) > 0.8 * len(answers)
        if is_numeric and cell[:1].isdigit() and len(cell.split()) < 3:  # an answer such as 7 hours
            return False
        if is_numeric or len(counts) <= len(answers) / 3:
            numeric, closed, unlabelled = (
                numeric + (is_numeric and bool(cell)),
                closed + bool(cell),
                unlabelled + (not cell),
            )
    return closed > unlabelled and closed >= (2 if numeric else 3)


def _is_no_answer(cell: str) -> bool:
    return cell.casefold() in GAP_MARKS or cell in PLACEHOLDERS or is_non_answer(cell)


def described_by(label: str) -> Metadata:
    """The row may instead hold units, which cannot stand for a variable in a sentence."""
    is_unit = bool(re.fullmatch(r"[(\[].*[)\]]|[^\sA-Z]{1,8}", label))
    return Metadata("" if is_unit else label, aliases=() if is_unit or not label else (label,))
