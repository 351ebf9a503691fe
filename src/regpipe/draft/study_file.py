"""The text of a drafted study file. Only the named model's guesses are switched on, and the report states each."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.recipe import terms_of
from regpipe.data.entries.ladders import ordered_scores
from regpipe.data.entries.survey_tools import marked_as_tests
from regpipe.data.table import RawTable
from regpipe.draft.columns import ColumnGuess, guess_columns
from regpipe.draft.people import IdGuess, guess_id
from regpipe.draft.scales import ScaleGuess, also_offered, guess_scales
from regpipe.errors import Problems
from regpipe.names import listing, number_text, quote
from regpipe.resources import SCHEMA_FILE
from regpipe.study.schema import Analysis, DataSpec, ScaleSpec, VariableSpec

_CONFIRM = "CONFIRM"
_MOST_ANSWERS = 12


def _yaml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    if value is None:
        return "null"
    if not isinstance(value, str):
        return number_text(value)
    is_plain = re.fullmatch(r"-?\w[\w./-]*( [\w./-]+)*", value) and value.lower() != "null"
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _line(indent: str, text: str, doubts: Sequence[str], *, is_active: bool) -> str:
    """One that is not active is a comment."""
    line = f"{indent}{text}" if is_active else f"{indent}# {text}"
    mark = _CONFIRM if is_active else "Guess"
    return f"{line}  # {mark}: {'; '.join(doubts)}" if doubts else line


def _entry(name: str, keys: dict[str, Any], doubts: list[str], *, is_active: bool) -> str:
    declaration = _yaml(keys | {"guessed": list(keys)})
    return _line("  ", f"{_yaml(name)}: {declaration}", doubts, is_active=is_active)


def _participants(table: RawTable) -> np.ndarray:
    """The rows to guess from. Previews hold whatever their author typed."""
    is_test = np.zeros(table.rows, bool)
    for marked in marked_as_tests(table):
        is_test |= marked.rows
    rows = table.case_rows
    return rows if is_test[rows].all() else rows[~is_test[rows]]


def draft_study(table: RawTable, data: DataSpec, outcome: str | None, predictors: Sequence[str]) -> str:
    columns = guess_columns(table, _participants(table))
    scales = guess_scales(columns)
    people = guess_id(columns)
    catalogue = _catalogue(table, data, columns, scales)
    listed = _one_by_one(catalogue, predictors)
    for column in columns:  # so that names come back as the file spells them
        catalogue.lookup(column.name)
    used = _variables_by_term(catalogue, [outcome, *listed] if outcome else [])
    needed = {name for names in used.values() for name in names}
    in_outcome = used[outcome] if outcome else []
    in_scales = {item.name for scale in scales for item in scale.items}
    in_used_scales = {item.name for scale in scales if scale.name in needed for item in scale.items}
    settings = data.model_dump(exclude_unset=True, exclude={"path"})
    settings["id"] = people.name if people else None
    lines = [
        f"# yaml-language-server: $schema={SCHEMA_FILE.name}",
        "# A draft. Lines that start with # are switched off; delete the # to use one.",
        f"# Whatever is marked {_CONFIRM} or Guess was guessed from the data: check it against your questionnaire.",
        "# The report says what was assumed for each key under guessed. Delete that list once you have checked.",
        "format: 1",
        "# title: The title of your report",
        "# authors: [Your name]\n",
        "data:",
        f"  path: {_yaml(data.path)}",
        *(f"  {key}: {_yaml(value)}" for key, value in settings.items() if value is not None),
        "\nmodels:\n  main:",
        f"    outcome: {_yaml(outcome)}" if outcome else "    # outcome: a column or a scale",
        f"    predictors: {_yaml(listed)}" if outcome else "    # predictors: [one, another]",
        *_design(table, people, is_active=bool(outcome)),
        "\nexclude:\n  # Did not consent: consent != Yes\n\nvariables:",
    ]
    for column in columns:
        if column.name in in_outcome:
            role = "outcome"
        elif column.name in in_scales and column.name not in needed:
            role = "item"
        else:
            role = "predictor"
        lines += _variable(column, role, columns, is_used=column.name in needed or column.name in in_used_scales)
    lines.append("\nscales:")
    lines += [_scale(scale, is_used=scale.name in needed) for scale in scales]
    lines.append(f"\n# The file has {table.reading.rows:,} rows and these columns:")
    lines += [f"#   {_summary(column)}" for column in columns]
    return "\n".join(lines) + "\n"


def _catalogue(table: RawTable, data: DataSpec, columns: list[ColumnGuess], scales: list[ScaleGuess]) -> Catalogue:
    """Of the names that the draft will have."""
    variables = {guess.name: VariableSpec(column=guess.name) for guess in columns if guess.name != guess.column.name}
    declared = {scale.name: ScaleSpec.model_construct() for scale in scales}
    return Catalogue(Analysis.model_construct(data=data, variables=variables, scales=declared), table)


def _one_by_one(catalogue: Catalogue, predictors: Sequence[str]) -> list[str]:
    """Commas part them, except within the name of a column."""
    pieces = []
    for text in predictors:
        pieces += [text] if catalogue.lookup(text) else text.split(",")
    return [piece.strip() for piece in pieces if piece.strip()]


def _variables_by_term(catalogue: Catalogue, texts: list[str]) -> dict[str, list[str]]:
    variables = {}
    problems = Problems()
    for text in texts:
        with problems.gather():
            variables[text] = [part.variable for term in terms_of(catalogue, text) for part in term.parts]
    problems.raise_any()
    return variables


def _design(table: RawTable, people: IdGuess | None, *, is_active: bool) -> Iterator[str]:
    if table.reading.weight:
        weights = _yaml({"column": table.reading.weight, "kind": "sampling"})
        yield f"    # weights: {weights}  # The file's own; or kind: frequency"
    if people and people.repeats:
        is_clustered = is_active and not people.has_gaps  # clustering would delete the rows that have no ID
        doubt = f"{people.people:,} people, some with several rows"
        yield _line("    ", f"cluster: {_yaml(people.name)}", [doubt], is_active=is_clustered)
        yield _line("    ", "guessed: [cluster]", [], is_active=is_clustered)


def _variable(guess: ColumnGuess, role: str, columns: list[ColumnGuess], *, is_used: bool) -> list[str]:
    """Its line, if there is anything to say."""
    keys: dict[str, Any] = {}
    doubts = []
    if guess.missing_codes:
        keys["missing_codes"] = guess.missing_codes
        doubts.append("these seem to mean no answer")
    if guess.anchors:
        keys["replace"] = guess.anchors
        doubts.append("these seem to be points of a rating")
    is_worded = guess.has_labels or not len(guess.values)
    if 1 < len(guess.answers) <= _MOST_ANSWERS and role != "item" and is_worded:
        scores = ordered_scores(guess.answers, also_offered(guess.answers, columns))
        if scores and (role == "outcome" or len(scores) > 2):
            keys["recode"] = scores
            doubts.append("the order and spacing of the answers")
        elif role == "outcome":
            keys["recode"] = {answer: i for i, answer in enumerate(guess.answers, 1)}
            doubts.append("these are in no order; number them from low to high")
            is_used = False
    takes_type = role == "predictor" or (role == "outcome" and guess.has_labels and guess.type == "numeric")
    is_worth_stating = is_used or guess.has_labels or guess.type == "categorical"
    if guess.type and takes_type and is_worth_stating and "recode" not in keys:
        keys["type"] = guess.type
        doubts.append("its values can be a quantity (numeric) or categories (categorical)")
    return [_entry(guess.name, keys, doubts, is_active=is_used)] if keys else []


def _scale(scale: ScaleGuess, *, is_used: bool) -> str:
    keys: dict[str, Any] = {"items": [item.name for item in scale.items], "range": scale.range}
    doubts = ["the items, and which end is high", "range must be what was possible, not only what was chosen"]
    if scale.reverse:
        keys["reverse"] = scale.reverse
        doubts.append("the reversed items run against the rest")
    if scale.recode:
        keys["recode"] = scale.recode
    return _entry(scale.name, keys, doubts, is_active=is_used)


def _summary(guess: ColumnGuess) -> str:
    label = guess.column.metadata.label
    if not label and guess.name != guess.column.name:
        label = guess.column.name
    name = f"{guess.name} {quote(label)}" if label else guess.name
    if guess.cells is None:
        return f"{name}: {guess.trouble}"
    summary = f"{name}: {_contents(guess, guess.cells.labels)}"
    blank = int(guess.cells.counts[guess.cells.blank].sum())
    return f"{summary}; {blank:,} missing" if blank else summary


def _contents(guess: ColumnGuess, labels: dict[str, str]) -> str:
    values = guess.values
    if guess.is_numeric and len(values):
        span = f"numbers from {values[0]:.10g} to {values[-1]:.10g}"
        named = [f"{code} = {labels[code]}" for code in map(number_text, values[:50]) if code in labels]
        return f"{span} ({listing(named, 8)})" if named else span
    if len(guess.answers) > _MOST_ANSWERS:  # free text may be personal, so none of it is copied
        return f"text, {len(guess.answers):,} different values"
    if guess.answers:
        return f"text: {listing([quote(answer[:40]) for answer in guess.answers], 8)}"
    return "empty"
