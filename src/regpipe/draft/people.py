"""Guessing the column that names the people."""

import re
from dataclasses import dataclass

from regpipe.data import arrays
from regpipe.data.entries.cells import identifiers
from regpipe.draft.columns import ColumnGuess
from regpipe.names import fold

_PERSON = r"(respondent|participant|subject|subj|record|person|patient|user|worker|employee|student|prolific|p)"
_NAMES_PEOPLE = re.compile(rf"{_PERSON}[ _.]?(p?id|number|no|nr|code)|id|respondent|participant|subject|person|seqn")
_MAY_NAME_ROWS = re.compile(r"(response|case|record)?[ _.]?(id|number|no)?|.*[ _]id")
_FEWEST_PEOPLE = 8  # fewer values under "subject" are school subjects


@dataclass(frozen=True)
class IdGuess:
    name: str
    people: int
    repeats: bool
    has_gaps: bool


def guess_id(columns: list[ColumnGuess]) -> IdGuess | None:
    """One that repeats comes first, as the analysis must then allow for it."""
    found = []
    for guess in columns:
        names_people = _NAMES_PEOPLE.fullmatch(fold(guess.name))
        may_be_id = names_people or _MAY_NAME_ROWS.fullmatch(fold(guess.name))
        if not (guess.column.name and may_be_id):
            continue
        names = identifiers(guess.column)
        people = arrays.count_distinct(names)
        given = len(names) - names.null_count
        if people == len(names) or (names_people and people >= _FEWEST_PEOPLE):
            found.append(IdGuess(guess.name, people, repeats=people < given, has_gaps=given < len(names)))
    return max(found, key=lambda guess: (guess.repeats, not guess.has_gaps), default=None)
