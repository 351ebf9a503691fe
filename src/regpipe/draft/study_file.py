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
    if not isinstance(value, str):
        return "null" if value is None else number_text(value)
    is_plain = re.fullmatch(r"-?\w[\w./-]*( [\w./-]+)*", value) and value.lower() != "null"
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _entry(name: str, keys: dict[str, Any], doubts: list[str], active: bool) -> list[str]:
    remark = f"  # {_CONFIRM if active else 'Guess'}: {'; '.join(doubts)}" if doubts else ""
    return [f"  {'' if active else '# '}{_yaml(name)}: {_yaml(keys)}{remark}"]


def _participants(table: RawTable) -> np.ndarray:
    """The rows to guess from. Previews hold whatever their author typed."""
    is_test = np.any([np.zeros(table.rows, bool), *(marked.rows for marked in marked_as_tests(table))], axis=0)
    rows = table.case_rows
    return rows if is_test[rows].all() else rows[~is_test[rows]]


def draft_study(table: RawTable, data: DataSpec, outcome: str | None, predictors: Sequence[str]) -> str:
    columns = guess_columns(table, _participants(table))
    scales, people = guess_scales(columns), guess_id(columns)
    known = Analysis.model_construct(data=data, scales={scale.name: ScaleSpec.model_construct() for scale in scales})
    known.variables.update({c.name: VariableSpec(column=c.name) for c in columns if c.name != c.column.name})
    catalogue = Catalogue(known, table)
    listed = [piece.strip() for text in predictors for piece in ([text] if catalogue.lookup(text) else text.split(","))]
    listed = list(filter(None, listed))
    used, problems = dict[str, list[str]](), Problems()
    for column in columns:  # so that names come back as the file spells them
        catalogue.lookup(column.name)
    for text in [outcome, *listed] if outcome else ():
        with problems.gather():
            used[text] = [part.variable for term in terms_of(catalogue, text) for part in term.parts]
    problems.raise_any()
    needed = {name for names in used.values() for name in names}
    in_scales = {item.name for scale in scales for item in scale.items}
    in_used_scales = {item.name for scale in scales if scale.name in needed for item in scale.items}
    settings = data.model_dump(exclude_unset=True, exclude={"path"}) | {"id": people and people.name}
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
        role = "item" if column.name in in_scales - needed else "predictor"
        role = "outcome" if column.name in used.get(outcome or "", ()) else role
        lines += _variable(column, role, column.name in needed | in_used_scales, columns)
    lines += ["\nscales:", *(line for scale in scales for line in _scale(scale, scale.name in needed))]
    lines += [f"\n# The file has {table.reading.rows:,} rows and these columns:"]
    return "\n".join([*lines, *(f"#   {_summary(column)}" for column in columns)]) + "\n"


def _design(table: RawTable, people: IdGuess | None, *, is_active: bool) -> Iterator[str]:
    if weight := table.reading.weight:
        yield f"    # weights: {_yaml({'column': weight, 'kind': 'sampling'})}  # The file's own; or kind: frequency"
    if people and people.repeats:
        # Clustering would delete the rows that have no ID.
        off, mark = ("", _CONFIRM) if is_active and not people.has_gaps else ("# ", "Guess")
        yield f"    {off}cluster: {_yaml(people.name)}  # {mark}: {people.people:,} people, some with several rows"
        yield f"    {off}guessed: [cluster]"


def _variable(guess: ColumnGuess, role: str, is_used: bool, columns: list[ColumnGuess]) -> list[str]:
    keys: dict[str, Any] = {}
    doubts = []
    if guess.missing_codes:
        keys["missing_codes"] = guess.missing_codes
        doubts.append("these seem to mean no answer")
    if guess.anchors:
        keys["replace"] = guess.anchors
        doubts.append("these seem to be points of a rating")
    if (
        1 < len(guess.answers) <= _MOST_ANSWERS
        and role != "item"
        and ((guess.cells and guess.cells.labels) or not len(guess.values))
    ):
        scores = ordered_scores(guess.answers, also_offered(guess.answers, columns))
        if scores and (role == "outcome" or len(scores) > 2):
            keys["recode"] = scores
            doubts.append("the order and spacing of the answers")
        elif role == "outcome":
            keys["recode"] = {answer: i for i, answer in enumerate(guess.answers, 1)}
            doubts, is_used = [*doubts, "these are in no order; number them from low to high"], False
    has_labels = bool(guess.cells and guess.cells.labels)
    is_typed = role == "predictor" or (role == "outcome" and has_labels and guess.type == "numeric")
    if guess.type and is_typed and "recode" not in keys and (is_used or has_labels or guess.type == "categorical"):
        keys["type"] = guess.type
        doubts.append("its values can be a quantity (numeric) or categories (categorical)")
    return _entry(guess.name, keys | {"guessed": list(keys)}, doubts, is_used) if keys else []


def _scale(scale: ScaleGuess, is_used: bool) -> list[str]:
    keys = {"items": [item.name for item in scale.items], "range": scale.range}
    optional: dict[str, Any] = {"reverse": scale.reverse, "recode": scale.recode}
    keys |= {key: value for key, value in optional.items() if value}
    doubts = ["the items, and which end is high", "range must be what was possible, not only what was chosen"]
    doubts += ["the reversed items run against the rest"] if scale.reverse else []
    return _entry(scale.name, keys | {"guessed": list(keys)}, doubts, is_used)


def _summary(guess: ColumnGuess) -> str:
    label = guess.column.metadata.label or (guess.column.name if guess.name != guess.column.name else "")
    name = guess.name + (f" {quote(label)}" if label else "")
    if guess.cells is None:
        return f"{name}: {guess.trouble}"
    values, labels = guess.values, guess.cells.labels
    if guess.is_numeric and len(values):
        named = [f"{code} = {labels[code]}" for code in map(number_text, values[:50]) if code in labels]
        kind = f"numbers from {values[0]:.10g} to {values[-1]:.10g}" + (f" ({listing(named, 8)})" if named else "")
    elif len(guess.answers) > _MOST_ANSWERS:  # free text may be personal, so none of it is copied
        kind = f"text, {len(guess.answers):,} different values"
    else:
        kind = f"text: {listing([quote(answer[:40]) for answer in guess.answers], 8)}" if guess.answers else "empty"
    blank = int(guess.cells.counts[guess.cells.blank].sum())
    return f"{name}: {kind}" + (f"; {blank:,} missing" if blank else "")
