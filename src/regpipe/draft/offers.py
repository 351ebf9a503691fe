"""Lines that a draft shows, always switched off, where the file gives cause for them."""

from collections.abc import Iterator

from regpipe import limits
from regpipe.draft.choices import TickBoxes
from regpipe.draft.columns import MOST_ANSWERS, ColumnGuess
from regpipe.draft.guesses import Guesses
from regpipe.draft.words import words_of
from regpipe.draft.yaml_text import flow
from regpipe.names import listing
from regpipe.study.expressions.text import as_text
from regpipe.study.expressions.tree import Call, Check, Expression, Name, Span

_FEW_REPEATS = 0.2  # for each person; more are a design with several rows for each


def join_offer(guesses: Guesses) -> Iterator[str]:
    """Prolific exports its participants' demographics in a file of their own."""
    for found in guesses.ids:
        if "prolific" in words_of(found.column.header):
            join = flow({"path": "data/raw/prolific.csv", "key": "Participant id", "on": found.column.name})
            yield f"  # join: {join}  # Adds Prolific's demographics, once you have put that file there"
            return


def exclusion_offers(guesses: Guesses) -> Iterator[str]:
    yield "  # Did not consent: consent != Yes"
    people = guesses.id
    if people and not people.differing_trait and 0 < people.repeats <= _FEW_REPEATS * people.people:
        rule = flow(f"{people.column.name} is repeated")
        yield f"  # Answered twice: {rule}  # Keeps each person's first row; cluster is then not needed"


def compute_offers(guesses: Guesses) -> Iterator[str]:
    offers = []
    for name, boxes in guesses.tick_boxes.items():
        count = _count_of_ticks(boxes)
        if count and len(count) <= limits.EXPRESSION_CHARACTERS:
            caveat = "" if boxes.tick else "; 0 also for whoever skipped the question"
            offers.append(f"  # {flow(name)}: {_scalar(count)}  # How many boxes were ticked{caveat}")
    for name, found in guesses.tick_lists.items():
        has = as_text(Check(Name(found.column.name), "has", (found.option or "the words of an option",)))
        offers.append(f"  # {flow(name)}: {_scalar(has)}  # 1 if that option was ticked; add a line for each")
    if offers:
        yield from ("\ncompute:", *offers)


def _count_of_ticks(boxes: TickBoxes) -> str | None:
    columns = boxes.battery.columns
    if any(guess.missing_codes for guess in columns):  # they would count as ticks until they were declared
        return None
    arguments: tuple[Expression, ...] = tuple(Name(guess.name) for guess in columns)
    if boxes.tick not in (None, "1"):
        return as_text(Call("sum", tuple(Check(name, "==", (str(boxes.tick),)) for name in arguments)))
    if 2 < len(columns) == columns[-1].position - columns[0].position + 1:
        arguments = (Span(columns[0].name, columns[-1].name),)
    if boxes.tick:
        return as_text(Call("sum", arguments))
    return f"{len(columns)} - {as_text(Call('count_missing', arguments))}"


def _scalar(expression: str) -> str:
    """Bare where YAML allows it, as quotes around quotes are hard to edit."""
    return flow(expression) if ": " in expression or " #" in expression else expression


def participants_offer(guesses: Guesses) -> Iterator[str]:
    if not guesses.demographics:
        return
    described = flow({"describe": [guess.name for guess in guesses.demographics]})
    coded = [guess.name for guess in guesses.demographics if _holds_bare_codes(guess)]
    advice = f"; if the numbers in {listing(coded)} are codes, give their levels under variables" if coded else ""
    yield f"\n# participants: {described}  # Describes the sample{advice}"


def _holds_bare_codes(guess: ColumnGuess) -> bool:
    return guess.is_numeric and not guess.has_labels and guess.values[-1] <= MOST_ANSWERS
