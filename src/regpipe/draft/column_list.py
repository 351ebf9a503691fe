"""The list of columns at the foot of a draft."""

from collections.abc import Iterator

from regpipe.draft.columns import ColumnGuess
from regpipe.draft.guesses import Guesses
from regpipe.names import listing, number_text, quote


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
    if guess.name != guess.header:  # its header is under variables
        return guess.name
    label = guess.column.metadata.label
    if not label and guess.header != guess.column.name:
        label = guess.column.name
    return f"{guess.name} {quote(label)}" if label else guess.name


def _contents(guess: ColumnGuess) -> str:
    if guess.cells is None:
        return guess.trouble
    values = guess.values
    if guess.is_numeric and len(values):
        labels = guess.cells.labels
        span = f"numbers from {values[0]:.10g} to {values[-1]:.10g}"
        named = [f"{code} = {labels[code]}" for code in map(number_text, values[:50]) if code in labels]
        return f"{span} ({listing(named, 8)})" if named else span
    shown = list(map(quote, guess.shown_answers))
    if shown:
        others = len(guess.answers) - len(shown)
        return f"text: {', '.join(shown)} and {others} more" if others else f"text: {listing(shown, len(shown))}"
    return f"text, {len(guess.answers):,} different values" if guess.answers else "empty"
