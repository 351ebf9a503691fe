"""The text of a drafted study file. Only the named model's guesses are switched on, and the report states each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from regpipe.data.table import RawTable
from regpipe.draft.column_list import column_list
from regpipe.draft.declarations import scale_lines, variable_lines
from regpipe.draft.guesses import Guesses, guess_all
from regpipe.draft.model import NamedModel, catalogue_of, named_model
from regpipe.draft.offers import compute_offers, exclusion_offers, join_offer, participants_offer
from regpipe.draft.yaml_text import CONFIRM, flow, line
from regpipe.names import listing
from regpipe.resources import SCHEMA_FILE
from regpipe.study.expressions.text import backticked
from regpipe.study.schema import DataSpec


@dataclass(frozen=True)
class Draft:
    text: str
    remarks: list[str]  # what the user should know without opening it

    @property
    def lines_to_confirm(self) -> list[str]:
        return [written for written in self.text.splitlines() if f"  # {CONFIRM}: " in written]


def draft_study(table: RawTable, data: DataSpec, outcome: str | None, predictors: Sequence[str]) -> Draft:
    guesses = guess_all(table)
    catalogue = catalogue_of(table, data, guesses)
    model = named_model(catalogue, guesses, outcome, predictors)
    lines = [
        f"# yaml-language-server: $schema={SCHEMA_FILE.name}",
        "# A draft. Lines that start with # are switched off; delete the # to use one.",
        f"# Whatever is marked {CONFIRM} or Guess was guessed from the data: check it against your questionnaire.",
        "# The report says what was assumed for each key under guessed. Delete that list once you have checked.",
        "format: 1",
        "# title: The title of your report",
        "# authors: [Your name]",
        "\ndata:",
        *_data(data, guesses),
        *join_offer(guesses),
        "\nmodels:\n  main:",
        f"    outcome: {flow(outcome)}" if outcome else "    # outcome: a column or a scale",
        f"    predictors: {flow(model.predictors)}" if outcome else "    # predictors: [one, another]",
        *_weights(table, guesses),
        *_cluster(guesses, model),
        *participants_offer(guesses),
        *compute_offers(guesses),
        "\nexclude:",
        *exclusion_offers(guesses),
        "\nvariables:",
        *variable_lines(guesses, model, catalogue),
        "\nscales:",
        *scale_lines(guesses, model),
        f"\n# The file has {table.reading.rows:,} rows and these columns:",
        *column_list(guesses),
    ]
    return Draft("\n".join(lines) + "\n", list(_remarks(table, guesses, model)))


def _data(data: DataSpec, guesses: Guesses) -> Iterator[str]:
    yield f"  path: {flow(data.path)}"
    for key, value in data.model_dump(exclude_unset=True, exclude_none=True, exclude={"path"}).items():
        yield f"  {key}: {flow(value)}"
    people = guesses.id
    if people and people.differing_trait:
        doubt = f"rows that share one differ in {people.differing_trait.name}, so they seem to be different people"
        yield line("  ", f"id: {flow(people.column.name)}", [doubt], is_active=False)
    elif people:
        yield f"  id: {flow(people.column.name)}"


def _weights(table: RawTable, guesses: Guesses) -> Iterator[str]:
    if table.reading.weight:
        weights = flow({"column": table.reading.weight, "kind": "sampling"})
        yield f"    # weights: {weights}  # The file's own; or kind: frequency"
    elif guesses.weights:
        first, *others = (guess.name for guess in guesses.weights)
        doubts = ["it seems to be a survey weight"]
        if others:
            doubts.append(f"the survey's guide says whether to use {listing(others, 4)} instead")
        yield line("    ", f"weights: {flow({'column': first, 'kind': 'sampling'})}", doubts, is_active=False)


def _cluster(guesses: Guesses, model: NamedModel) -> Iterator[str]:
    people = guesses.id
    if not (people and people.repeats):
        return
    # Clustering would delete the rows that have no ID.
    is_clustered = bool(model.outcome) and not people.has_gaps and not people.differing_trait
    doubt = "only if rows that share one are one person's"
    if not people.differing_trait:
        doubt = f"{people.people:,} people, some with several rows"
    yield line("    ", f"cluster: {flow(people.column.name)}", [doubt], is_active=is_clustered)
    yield line("    ", "guessed: [cluster]", [], is_active=is_clustered)


def _remarks(table: RawTable, guesses: Guesses, model: NamedModel) -> Iterator[str]:
    scales = guesses.offered_scales
    if scales and not model.outcome:
        yield f"It offers these scales, switched off: {listing(scales, 12)}."
    if guesses.weights and not table.reading.weight:
        names = listing([guess.name for guess in guesses.weights], 4)
        yield f"The model is not weighted, but the file seems to have survey weights: {names}."
        yield "  To use them, delete the # before weights."
    yield from _remarks_on_ticks(guesses, model)
    people = guesses.id
    if people and people.differing_trait:
        yield (
            f"{people.column.name} repeats, but in rows that differ in {people.differing_trait.name}, so each row "
            "counts as a person. If that is wrong, delete the # before id and cluster."
        )
    kinds = dict.fromkeys(guesses.weights, "a survey weight") | {found.column: "an ID" for found in guesses.ids}
    for guess, kind in kinds.items():
        if guess.name in model.roles:
            yield f"{guess.name} seems to be {kind}, not a measurement. Check that it belongs in the model."


def _remarks_on_ticks(guesses: Guesses, model: NamedModel) -> Iterator[str]:
    for name, found in guesses.tick_lists.items():
        if found.column.name in model.roles:
            yield (
                f"{found.column.name} is a tick-all question, so each combination of ticks is a category. "
                f"For one option, use {name} under compute."
            )
    ticked_or_blank = (boxes.battery for boxes in guesses.tick_boxes.values() if boxes.tick is None)
    for guess in chain.from_iterable(battery.rows for battery in ticked_or_blank):
        if guess.name in model.roles:
            yield (
                f"{guess.name} is blank where it was not ticked. Under compute, "
                f"1 - count_missing({backticked(guess.name)}) makes it 1 or 0."
            )
