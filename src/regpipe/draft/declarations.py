"""The lines of a draft under variables and scales."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.entries.ladders import in_likely_order
from regpipe.draft.batteries import Shape
from regpipe.draft.columns import MOST_ANSWERS, ColumnGuess
from regpipe.draft.guesses import Guesses
from regpipe.draft.model import NamedModel
from regpipe.draft.recodes import assumption
from regpipe.draft.scales import ScaleGuess
from regpipe.draft.yaml_text import flow, guessed_entry, line
from regpipe.names import listing, quote


@dataclass
class _Declaration:
    is_active: bool
    keys: dict[str, Any] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)

    def add(self, key: str, value: Any, doubt: str) -> None:
        self.keys[key] = value
        self.doubts.append(doubt)


def variable_lines(guesses: Guesses, model: NamedModel, catalogue: Catalogue) -> Iterator[str]:
    is_item_used = {
        item: name in model.roles for name, scale in _drafted_scales(guesses, model) for item in scale.battery.rows
    }
    no_measurements = {
        *(found.column for found in guesses.ids),
        *(found.column for found in guesses.tick_lists.values()),
    }
    for guess in guesses.columns:
        # A model that names a column as the file does needs its keys under that, and not only under its short name.
        names = [guess.name, guess.own_name] if guess.own_name in model.roles else [guess.name]
        for name in dict.fromkeys(names):
            if guess in no_measurements and name == guess.own_name and name not in model.roles:
                continue
            role = model.roles.get(name, "item" if guess in is_item_used else "predictor")
            is_used = name in model.roles or (name == guess.name and is_item_used.get(guess, False))
            declaration = _variable(guess, role, guesses, is_used=is_used)
            if name != guess.own_name:
                yield from _renamed(name, _shortest_header(guess, catalogue), declaration)
            elif declaration.keys:
                yield guessed_entry(name, declaration.keys, declaration.doubts, is_active=declaration.is_active)


def _shortest_header(guess: ColumnGuess, catalogue: Catalogue) -> str:
    """The words of its row, where they are enough to find it."""
    rows = [alias for alias in guess.column.metadata.aliases if guess.header.endswith(alias)]
    return next((row for row in rows if catalogue.positions(row) == [guess.position]), guess.own_name)


def _renamed(name: str, header: str, declaration: _Declaration) -> Iterator[str]:
    """A short name is no guess, so it is switched on even where the other keys are not."""
    if not declaration.keys:
        yield f"  {flow(name)}: {flow({'column': header})}"
    elif declaration.is_active:
        yield guessed_entry(name, {"column": header} | declaration.keys, declaration.doubts, is_active=True)
    else:
        yield f"  {flow(name)}:\n    column: {flow(header)}"
        for (key, value), doubt in zip(declaration.keys.items(), declaration.doubts, strict=True):
            yield line("    ", f"{key}: {flow(value)}", [doubt], is_active=False)
        yield line("    ", f"guessed: {flow(list(declaration.keys))}", [], is_active=False)


def _variable(guess: ColumnGuess, role: str, guesses: Guesses, *, is_used: bool) -> _Declaration:
    declaration = _Declaration(is_active=is_used)
    if guess.missing_codes:
        declaration.add("missing_codes", guess.missing_codes, "these seem to mean no answer")
    if guess.anchors:
        declaration.add("replace", guess.anchors, "these seem to be points of a rating")
    is_worded = guess.has_labels or not len(guess.values)
    if 1 < len(guess.answers) <= MOST_ANSWERS and role != "item" and is_worded:
        scores = guesses.scores_of(guess)
        if scores and (role == "outcome" or len(scores) > 2):
            declaration.add("recode", scores, assumption(scores))
        elif role == "outcome":
            numbered = {answer: i for i, answer in enumerate(in_likely_order(guess.answers), 1)}
            declaration.add("recode", numbered, "their order or spacing is not known; number them from low to high")
            declaration.is_active = False
    takes_type = role == "predictor" or (role == "outcome" and guess.has_labels and guess.type == "numeric")
    is_worth_stating = is_used or guess.has_labels or guess.type == "categorical"
    if guess.type and takes_type and is_worth_stating and "recode" not in declaration.keys:
        declaration.add("type", guess.type, "its values can be a quantity (numeric) or categories (categorical)")
    return declaration


def _drafted_scales(guesses: Guesses, model: NamedModel) -> list[tuple[str, ScaleGuess]]:
    return [(name, scale) for name, scale in guesses.scales.items() if scale.is_offered or name in model.roles]


def scale_lines(guesses: Guesses, model: NamedModel) -> Iterator[str]:
    for name, scale in _drafted_scales(guesses, model):
        keys: dict[str, Any] = {"items": [item.name for item in scale.battery.rows], "range": scale.range}
        if scale.reverse:
            keys["reverse"] = [item.name for item in scale.reverse]
        if scale.recode:
            keys["recode"] = scale.recode
        if scale.unordered:  # a run refuses the question marks
            keys["recode"] = dict.fromkeys(scale.unordered, "?")
        yield guessed_entry(name, keys, list(_scale_doubts(scale)), is_active=name in model.roles)


def _scale_doubts(scale: ScaleGuess) -> Iterator[str]:
    if scale.unordered:
        yield 'put each answer\'s score in place of its "?", or null if it is no answer'
    yield "the items, and which end is high"
    if scale.recode:
        yield assumption(scale.recode)
    yield "range must be what was possible, not only what was chosen"
    if scale.reverse:
        yield "the reversed items run against the rest"
    if scale.left_out:
        yield f"left out, as answered differently: {listing([quote(guess.name) for guess in scale.left_out], 3)}"
    if not scale.is_offered:
        yield "by their names or their answers, these may not measure one thing"
    elif scale.battery.shape is Shape.NEIGHBOURS:
        yield "these only stand side by side and are answered alike"
    elif len(scale.battery.rows) == 2:
        yield "not a scale if it is one question asked twice"
