"""Guessing which columns are survey weights. A draft only offers them, as a wrong one would change every number."""

import re

import numpy as np

from regpipe.draft.columns import ColumnGuess
from regpipe.draft.words import entries, has_listed_word, is_listed, squeezed

_HEAVIEST_PERSON = 700  # in pounds
_HEAVIEST_BIRTH = 5000  # in grams


def guess_weights(columns: list[ColumnGuess]) -> list[ColumnGuess]:
    """From the likeliest."""
    has_design = any(is_listed(guess.own_name, "weight.design") for guess in columns)
    has_bodies = any(has_listed_word(guess.header, "weight.body") for guess in columns)
    possible = [guess for guess in columns if _could_be_weights(guess)]
    named = [guess for guess in possible if is_listed(guess.own_name, "weight.survey")]
    known = [guess for guess in named if not _varies_like_bodies(guess)]
    likely = [guess for guess in possible if _is_likely(guess, has_design=has_design, has_bodies=has_bodies)]
    return list(dict.fromkeys([*sorted(known, key=_place_in_list), *likely]))


def _place_in_list(guess: ColumnGuess) -> int:
    name = squeezed(guess.own_name)
    return next(place for place, entry in enumerate(entries("weight.survey")) if re.fullmatch(entry, name))


def _could_be_weights(guess: ColumnGuess) -> bool:
    if not guess.is_numeric or len(guess.values) < 2 or guess.values[0] < 0:
        return False
    is_code = guess.values[-1] <= 10 and not (guess.values % 1).any()
    return not is_code and not is_listed(guess.header, "weight.replicate")


def _is_likely(guess: ColumnGuess, *, has_design: bool, has_bodies: bool) -> bool:
    """Of a name such as "weight", where the label, the values or the other columns must tell."""
    described = f"{guess.header} {guess.column.metadata.label}"
    if not has_listed_word(described, "weight.any") or has_listed_word(described, "weight.of_a_body"):
        return False
    if has_listed_word(described, "weight.of_a_survey"):
        return True
    mean, variation = _mean_and_variation(guess)
    averages_one = abs(mean - 1) < (0.02 if has_bodies else 0.15)
    counts_a_population = mean > _HEAVIEST_PERSON and variation > 0.4
    suits_the_design = has_design and not has_bodies and not _varies_like_bodies(guess)
    return averages_one or counts_a_population or suits_the_design


def _varies_like_bodies(guess: ColumnGuess) -> bool:
    """A "final weight" may be that at the end of a diet."""
    mean, variation = _mean_and_variation(guess)
    return 2 < mean < _HEAVIEST_BIRTH and variation < 0.35


def _mean_and_variation(guess: ColumnGuess) -> tuple[float, float]:
    """The second is the standard deviation as a share of the mean."""
    assert guess.cells is not None
    numbers = guess.cells.numbers_by_row()
    mean = float(np.nanmean(numbers))
    return mean, float(np.nanstd(numbers)) / mean
