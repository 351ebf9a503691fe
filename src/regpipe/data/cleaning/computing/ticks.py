"""Whether the answer to a tick-all question holds an option."""

import re

import numpy as np

from regpipe.data.cleaning.categories import refuse_gap_marks
from regpipe.data.cleaning.computing.inputs import Inputs
from regpipe.data.cleaning.guards.rule_slips import is_misspelling
from regpipe.data.cleaning.values import ColumnValues
from regpipe.errors import refusal
from regpipe.names import as_number, fold, listing, quote

_SEPARATOR = r"\s*(?:;#|[,;|，；、┋])\s*"


def ticked(inputs: Inputs, name: str, option: str) -> np.ndarray:
    """A blank stays missing, as the question may have gone unseen."""
    column = _as_typed(inputs, name)
    cells = column.cells
    answers = {entry: fold(cells.text(entry)) for entry in cells.filled()}
    found_separator = _separator(set(answers.values()))
    separator = found_separator or _SEPARATOR
    pattern = re.compile(rf"(?:^|{separator}){re.escape(fold(option))}(?:$|{separator})")
    has_option = cells.mask(entry for entry, answer in answers.items() if pattern.search(answer)) | cells.find(option)
    others = {answer for entry, answer in answers.items() if not has_option[entry]}
    if found_separator is None:
        _refuse_unknown_separator(name, option, others)
    if not (has_option.any() or inputs.dataset.is_second_file):
        _refuse_slip(name, option, {piece for answer in others for piece in re.split(separator, answer)})
    return np.where(cells.blank, np.nan, has_option)[cells.codes]


def _as_typed(inputs: Inputs, name: str) -> ColumnValues:
    """So that 1,3 is two ticks even in a file with decimal commas."""
    column = ColumnValues(inputs.catalogue, name, inputs.cases, made=inputs.made.get(name), commas_are_words=True)
    column.apply_recode()
    inputs.note(name, column)
    refuse_gap_marks(column)
    is_fraction = column.cells.numbers % 1 > 0
    if is_fraction.any():
        raise refusal(
            f"{quote(name)} has {column.examples(is_fraction)}, which is no list of ticks. A spreadsheet may have "
            "made a decimal of it, and 1,10 then looks like 1,1. Use the survey tool's own export."
        )
    return column


def _separator(answers: set[str]) -> str | None:
    """Some tools put only a space between the options. None where no answer shows one."""
    if any(re.search(_SEPARATOR, answer) for answer in answers):
        return _SEPARATOR
    lists = [answer.split() for answer in answers if " " in answer]
    are_spaced = any(all(word in answers or word.isdigit() for word in words) for words in lists)
    return " " if are_spaced else None


def _refuse_unknown_separator(name: str, option: str, others: set[str]) -> None:
    for answer in sorted(others):
        if re.search(rf"(?<!\w){re.escape(fold(option))}(?!\w)", answer):
            raise refusal(
                f"{quote(name)} has {quote(answer)}, which could be one option or several, as no comma or semicolon "
                f"parts them. Write {name} contains {quote(option)} to count it, or {name} == {quote(option)} not to."
            )


def _refuse_slip(name: str, option: str, options: set[str]) -> None:
    """For an option that nobody ticked."""
    are_numbers = {as_number(other) is not None for other in options}
    is_other_kind = are_numbers == {as_number(option) is None}
    similar = [other for other in sorted(options) if is_misspelling(fold(option), other) or fold(option) in other]
    if is_other_kind or (similar and as_number(option) is None):
        examples = listing([quote(other) for other in similar or sorted(options)], 3)
        raise refusal(
            f"Nobody ticked {quote(option)} in {quote(name)}, which has {examples}. Write it as the file does."
        )
