"""The list of columns at the foot of a draft."""

from collections.abc import Iterator

import numpy as np

from regpipe.draft.columns import ColumnGuess
from regpipe.draft.guesses import Guesses
from regpipe.names import listing, number_text, quote

_LONGEST_ANSWER = 40


def column_list(guesses: Guesses) -> Iterator[str]:
    kinds = dict.fromkeys(guesses.weights, "perhaps a survey weight")
    kinds |= {guess: "a tick box" for boxes in guesses.tick_boxes.values() for guess in boxes.battery.rows}
    kinds |= {found.column: "tick all that apply" for found in guesses.tick_lists.values()}
    kinds |= {guess: "part of a ranking" for ranking in guesses.rankings for guess in ranking.rows}
    ids = {found.column: found for found in guesses.ids}
    for guess in guesses.columns:
        facts = [f"an ID, {ids[guess].people:,} different values" if guess in ids else _contents(guess)]
        if guess.blank_count and guess not in ids:
            facts.append(f"{guess.blank_count:,} missing")
        if guess in kinds:
            facts.append(kinds[guess])
        yield f"#   {_heading(guess)}: {'; '.join(facts)}"


def _heading(guess: ColumnGuess) -> str:
    if guess.header != guess.column.name:  # it is blank or repeated
        label = guess.column.metadata.label or guess.column.name
    elif guess.short_name:  # its header is under variables
        label = ""
    else:
        label = guess.column.metadata.label
    return guess.name if label in ("", guess.name) else f"{guess.name} {quote(label)}"


def _contents(guess: ColumnGuess) -> str:
    if guess.cells is None:
        return guess.trouble
    if guess.is_numeric and len(guess.values):
        return _numbers(guess.values, guess.cells.labels)
    if not guess.answers:
        return "empty"
    kind = "numbers and text" if len(guess.values) else "text"
    shown = [quote(_cut(answer)) for answer in guess.shown_answers]
    if not shown:
        return f"{kind}, {len(guess.answers) + len(guess.values):,} different values"
    others = len(guess.answers) - len(shown)
    return f"{kind}: {', '.join(shown)} and {others} more" if others else f"{kind}: {listing(shown, len(shown))}"


def _numbers(values: np.ndarray, labels: dict[str, str]) -> str:
    low, high = map(_rounded, values[[0, -1]])
    span = f"only {low}" if len(values) == 1 else f"numbers from {low} to {high}"
    named = [f"{code} = {labels[code]}" for code in map(number_text, values[:50]) if code in labels]
    return f"{span} ({listing(named, 8)})" if named else span


def _rounded(number: float) -> str:
    """Stata's 4.3 is 4.300000191."""
    return f"{number:.12g}" if number.is_integer() else f"{number:.7g}"


def _cut(answer: str) -> str:
    return answer if len(answer) <= _LONGEST_ANSWER else f"{answer[:_LONGEST_ANSWER]}..."
