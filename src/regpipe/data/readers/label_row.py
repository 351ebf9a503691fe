"""Telling a row of labels under the column names from the first case."""

import re
from collections import Counter

from regpipe.data.entries.cells import GAP_MARKS
from regpipe.data.entries.survey_tools import PLACEHOLDERS
from regpipe.data.table import Metadata
from regpipe.names import fold

NUMBER_LIKE = re.compile(r"[-+$€£]?[\d.,' ]*\d%?")
_FEWEST_BELOW = 5
# Not the languages' lists: a word added there must not change which rows of a file are its cases.
_NON_ANSWER = re.compile(
    r"(don.?t|do not) know|prefer not to (say|answer)|not applicable|inapplicable|refus(ed|al)|no (answer|response)"
    r"|not (answered|asked|ascertained)|missing"
)


def is_label_row(row: list[str], below: list[list[str]]) -> bool:
    """It has words wherever the rows below have numbers, and none of the answers that they repeat."""
    if any(NUMBER_LIKE.fullmatch(cell) or _is_no_answer(cell) for cell in row):
        return False
    # Of the columns of numbers or of few answers: those where the row has words, and those where it has none.
    labelled = unlabelled = 0
    labels_numbers = False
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
        is_closed = is_numeric or len(counts) <= len(answers) / 3
        if is_closed and cell:
            labelled += 1
            labels_numbers |= is_numeric
        elif is_closed:
            unlabelled += 1
    return labelled > unlabelled and labelled >= (2 if labels_numbers else 3)


def _is_no_answer(cell: str) -> bool:
    return cell.casefold() in GAP_MARKS or cell in PLACEHOLDERS or bool(_NON_ANSWER.fullmatch(fold(cell)))


def described_by(label: str) -> Metadata:
    """The row may instead hold units, which cannot stand for a variable in a sentence."""
    is_unit = re.fullmatch(r"[(\[].*[)\]]|[^\sA-Z]{1,8}", label)
    if is_unit or not label:
        return Metadata()
    return Metadata(label, aliases=(label,))
