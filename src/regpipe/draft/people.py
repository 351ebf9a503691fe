"""Guessing the column that names the people, and those that describe them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from regpipe.data import arrays
from regpipe.data.entries.cells import identifiers
from regpipe.draft.columns import MOST_ANSWERS, ColumnGuess
from regpipe.draft.words import any_of, is_listed, keywords, squeezed, words_of

_FEWEST_PEOPLE = 8  # fewer values under "subject" are school subjects
_MOST_CODES = 12  # of an answer such as a party identification
_OLDEST = 120


@dataclass(frozen=True)
class IdGuess:
    column: ColumnGuess
    people: int
    repeats: int  # the rows after each person's first
    has_gaps: bool
    differing_trait: ColumnGuess | None = None  # shows that rows with one ID are not one person's


def guess_ids(columns: list[ColumnGuess]) -> list[IdGuess]:
    """From the best. One that repeats comes first, as the analysis must then allow for it."""
    traits = [guess for guess in columns if guess.cells and is_listed(guess.own_name, "id.fixed_traits")]
    found = [_as_id(guess, traits) for guess in columns if guess.column.name and not guess.column.metadata.fault]
    return sorted(filter(None, found), key=_merit, reverse=True)


def _merit(guess: IdGuess) -> tuple[bool, ...]:
    return (
        not guess.differing_trait,
        guess.repeats > 0,
        not guess.has_gaps,
        not is_listed(guess.column.own_name, "id.counters"),
    )


@cache
def _person_and_number() -> re.Pattern[str]:
    person = any_of("id.person").pattern
    number = any_of("id.number").pattern
    return re.compile(f"{person}{number}|{number}(?:de|del|do|du)?{person}")


def _names_people(name: str) -> bool:
    """A form may ask for it, as in "Please enter your participant ID"."""
    last_words = words_of(name)[-2:] if " " in name else []
    is_asked_for = last_words[-1:] == ["id"] and "your" in words_of(name)
    texts = [squeezed(name), "".join(last_words)] if is_asked_for else [squeezed(name)]
    return is_listed(name, "id.people") or any(map(_person_and_number().fullmatch, texts))


def _may_name_rows(name: str) -> bool:
    words = words_of(name)
    return (
        is_listed(name, "id.row")
        or is_listed(name, "id.counters")
        or "id" in words[:1] + words[-1:]
        or name.endswith("ID")
    )


def _is_labelled_as_id(guess: ColumnGuess) -> bool:
    words = words_of(guess.column.metadata.label)
    return len(words) <= 5 and bool({"id", "identifier", "identification", "sequence", "serial"} & set(words))


def _as_id(guess: ColumnGuess, traits: list[ColumnGuess]) -> IdGuess | None:
    called = [guess.column.name, *guess.column.metadata.aliases]
    is_sure = any(map(_names_people, called))
    is_unsure = not is_sure and any(is_listed(name, "id.unsure") for name in called)
    names_people = is_sure or is_unsure
    if not (names_people or any(map(_may_name_rows, called)) or _is_labelled_as_id(guess)):
        return None
    if not names_people and (guess.values % 1).any():
        return None
    names = identifiers(guess.column)
    codes, distinct = arrays.encode(names)
    people = len(distinct)
    given = len(names) - names.null_count
    if people < len(names) and people < _FEWEST_PEOPLE:
        return None
    if not names_people and (people < given or given < 0.9 * len(names)):
        return None
    trait = None
    if is_unsure and people < given:
        if _is_an_answer(guess, codes[codes < people]):
            return None
        trait = next((trait for trait in traits if _differs_within(trait, codes, people)), None)
    return IdGuess(guess, people, given - people, given < len(names), differing_trait=trait)


def _is_an_answer(guess: ColumnGuess, codes: np.ndarray) -> bool:
    """A few people's rows would stand together, or be as many for each."""
    counts = np.bincount(codes)
    if len(counts) > _MOST_CODES or squeezed(guess.own_name) == "id":
        return False
    stand_together = np.count_nonzero(np.diff(codes)) < 2 * len(counts)
    return guess.has_labels or not (stand_together or counts.min() >= 0.8 * counts.max())


def _differs_within(trait: ColumnGuess, codes: np.ndarray, people: int) -> bool:
    """As where each country or year numbers its people from 1."""
    assert trait.cells is not None
    is_known = (codes < people) & ~trait.cells.blank[trait.cells.codes]
    ids = codes[is_known]
    values = trait.cells.codes[is_known]
    one_of_each = np.zeros(people, int)
    one_of_each[ids] = values
    repeats = len(ids) - np.count_nonzero(np.bincount(ids))
    return bool(repeats >= 20 and np.count_nonzero(one_of_each[ids] != values) > 0.2 * repeats)


def guess_demographics(columns: list[ColumnGuess]) -> list[ColumnGuess]:
    """The first column each for age and sex, and any for a few other traits."""
    by_trait: dict[str, list[ColumnGuess]] = {"age": [], "sex": [], "others": []}
    for guess in columns:
        metadata = guess.column.metadata
        subjects = list(map(_subject, [guess.header, metadata.label, *metadata.aliases]))
        for trait, found in by_trait.items():
            is_asked = any(is_listed(subject, f"participants.{trait}") for subject in subjects)
            if is_asked and _can_be_described(guess, trait):
                found.append(guess)
    # race_1 to race_5 are tick boxes or mentions, and no one of them is the trait.
    uses = Counter(_subject(guess.header) for guess in by_trait["others"])
    others = [guess for guess in by_trait["others"] if uses[_subject(guess.header)] == 1]
    return [*by_trait["age"][:1], *by_trait["sex"][:1], *others]


def _subject(question: str) -> str:
    """That of "What is your age in years?" is age."""
    return " ".join(word for word in keywords(question) if not is_listed(word, "participants.beside"))


def _can_be_described(guess: ColumnGuess, trait: str) -> bool:
    """Free text would be printed answer by answer."""
    if trait == "age" and guess.is_numeric:
        return len(guess.values) > 1 and guess.values[-1] <= _OLDEST
    return 1 < len(guess.answers) + len(guess.values) <= MOST_ANSWERS
