"""All that a data file suggests, before any of it is written down."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regpipe.data.entries.ladders import Scores
from regpipe.data.entries.survey_tools import marked_as_tests
from regpipe.data.table import RawTable
from regpipe.draft.batteries import Battery, find_batteries
from regpipe.draft.choices import TickBoxes, listed_options, ranking, tick_boxes
from regpipe.draft.columns import ColumnGuess, guess_columns, share_missing_codes
from regpipe.draft.naming import Names, in_brief, one_word, topic_of
from regpipe.draft.people import IdGuess, guess_demographics, guess_ids
from regpipe.draft.recodes import Offered
from regpipe.draft.scales import ScaleGuess, guess_scales
from regpipe.draft.weights import guess_weights


@dataclass(frozen=True)
class TickList:
    """A tick-all question in one column."""

    column: ColumnGuess
    option: str  # an example; empty if none may be quoted


@dataclass
class Guesses:
    """Scales and tick-all questions are under the names that the draft gives to what is made of them."""

    columns: list[ColumnGuess]
    offered: Offered
    ids: list[IdGuess]
    weights: list[ColumnGuess]
    demographics: list[ColumnGuess] = field(default_factory=list)
    scales: dict[str, ScaleGuess] = field(default_factory=dict)
    tick_boxes: dict[str, TickBoxes] = field(default_factory=dict)
    tick_lists: dict[str, TickList] = field(default_factory=dict)
    rankings: list[Battery] = field(default_factory=list)

    @property
    def id(self) -> IdGuess | None:
        return self.ids[0] if self.ids else None

    @property
    def offered_scales(self) -> list[str]:
        return [name for name, scale in self.scales.items() if scale.is_offered]

    def scores_of(self, guess: ColumnGuess) -> Scores | None:
        """An answer that any row of a question has was offered in all."""
        if guess in self._worded_scales:
            return self._worded_scales[guess].recode
        return self.offered.scores(guess.answers, [guess])

    @cached_property
    def _worded_scales(self) -> dict[ColumnGuess, ScaleGuess]:
        worded = [scale for scale in self.scales.values() if scale.recode or scale.unordered]
        shared = [scale for scale in worded if scale.is_offered or scale.battery.is_one_question]
        return {item: scale for scale in shared for item in scale.battery.rows}


def guess_all(table: RawTable) -> Guesses:
    columns = guess_columns(table, _participants(table))
    guesses = Guesses(columns, Offered(columns), guess_ids(columns), guess_weights(columns))
    no_answers = {*(found.column for found in guesses.ids), *guesses.weights}
    answers = [guess for guess in columns if guess not in no_answers]
    names = Names(name for guess in columns for name in (guess.header, *guess.column.metadata.aliases))
    names.number_repeated_headers(columns)
    for battery in find_batteries(answers):
        if battery.is_one_question:
            share_missing_codes(battery.columns)
        _add_battery(guesses, battery, names)
    for guess in answers:
        _add_tick_list(guesses, guess, names)
    lists = {found.column for found in guesses.tick_lists.values()}
    guesses.demographics = guess_demographics([guess for guess in answers if guess not in lists])
    return guesses


def _participants(table: RawTable) -> np.ndarray:
    """The rows to guess from. Previews hold whatever their author typed."""
    is_test = np.zeros(table.rows, bool)
    for marked in marked_as_tests(table):
        is_test |= marked.rows
    rows = table.case_rows
    return rows if is_test[rows].all() else rows[~is_test[rows]]


def _add_battery(guesses: Guesses, battery: Battery, names: Names) -> None:
    boxes = tick_boxes(battery)
    if boxes:
        topic = topic_of(boxes.battery)
        names.shorten_columns(boxes.battery, topic)
        guesses.tick_boxes[names.new(f"{one_word(topic)}_count")] = boxes
        if boxes.may_be_a_checklist:
            for scale in guess_scales(boxes.battery, guesses.offered):
                guesses.scales[names.for_scale(topic)] = replace(scale, is_offered=False)
        return
    ranked = ranking(battery)
    if ranked:
        names.shorten_columns(ranked, topic_of(ranked))
        guesses.rankings.append(ranked)
        return
    for scale in guess_scales(battery, guesses.offered):
        name = names.for_scale(topic_of(scale.battery))
        if scale.is_offered or scale.battery.is_grid:
            names.shorten_columns(scale.battery, name.removesuffix("_scale"))
        guesses.scales[name] = scale


def _add_tick_list(guesses: Guesses, guess: ColumnGuess, names: Names) -> None:
    options = listed_options(guess)
    if not options:
        return
    # An option may be somebody's name, so only what the list of columns shows anyway is quoted.
    shown = " ".join(guess.shown_answers)
    option = next((option for option in options if _is_code(option) or option in shown), "")
    ending = option if _is_code(option) else in_brief(option)
    name = names.new(f"{one_word(guess.name)}_{ending or 'option'}")
    guesses.tick_lists[name] = TickList(guess, option)


def _is_code(option: str) -> bool:
    return option.isdigit() and len(option) <= 2
