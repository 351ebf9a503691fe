"""The text of a drafted study file. A guess is switched on only where the named model cannot run without it."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from regpipe.data.catalogue import Catalogue
from regpipe.data.recipe import terms_of
from regpipe.data.table import RawTable
from regpipe.draft.guesses import ColumnGuess, ScaleGuess, guess_columns, guess_id, guess_scales
from regpipe.draft.wordings import ordered_scores
from regpipe.errors import Problems
from regpipe.names import as_number, listing, number_text, quote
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


def draft_study(table: RawTable, data: DataSpec, outcome: str | None, predictors: Sequence[str]) -> str:
    columns = guess_columns(table)
    scales = guess_scales(columns)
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
    settings = data.model_dump(exclude_unset=True, exclude={"path"}) | {"id": guess_id(columns)}
    lines = [
        f"# yaml-language-server: $schema={SCHEMA_FILE.name}",
        "# A draft. Lines that start with # are switched off; delete the # to use one.",
        f"# Whatever is marked {_CONFIRM} or Guess was guessed from the data: check it against your questionnaire.",
        "format: 1",
        "# title: The title of your report",
        "# authors: [Your name]\n",
        "data:",
        f"  path: {_yaml(data.path)}",
        *(f"  {key}: {_yaml(value)}" for key, value in settings.items() if value is not None),
        "\nmodels:\n  main:",
        f"    outcome: {_yaml(outcome)}" if outcome else "    # outcome: a column or a scale",
        f"    predictors: {_yaml(listed)}" if outcome else "    # predictors: [one, another]",
        "\nexclude:\n  # Did not consent: consent != Yes\n\nvariables:",
    ]
    for column in columns:
        is_outcome = column.name in used.get(outcome or "", ())
        lines += _variable(
            column, column.name in needed | in_used_scales, is_outcome, column.name in in_scales - needed
        )
    lines += ["\nscales:", *(line for scale in scales for line in _scale(scale, scale.name in needed))]
    lines += [f"\n# The file has {table.rows:,} rows and these columns:", *(f"#   {_summary(c)}" for c in columns)]
    return "\n".join(lines) + "\n"


def _variable(guess: ColumnGuess, is_used: bool, is_outcome: bool, is_item: bool) -> list[str]:
    keys: dict[str, Any] = {}
    doubts = []
    if guess.missing_codes:
        keys["missing_codes"] = guess.missing_codes
        is_mistyped = any(re.search(r"\d", code) and as_number(code) is None for code in guess.missing_codes)
        doubts.append(
            "these are not numbers, so their rows are lost; move any that stands for a number to replace"
            if is_mistyped
            else "these seem to mean no answer"
        )
    if guess.labelled_type and not is_item and not is_outcome:
        keys["type"] = guess.labelled_type
        doubts.append("labelled codes can be numeric or categorical")
    if 1 < len(guess.answers) <= _MOST_ANSWERS and not is_item:
        scores = ordered_scores(guess.answers)
        if scores and (is_outcome or len(scores) > 2):
            keys["recode"] = scores
            doubts.append("the order and spacing of the answers")
        elif is_outcome:
            keys["recode"] = {answer: i for i, answer in enumerate(guess.answers, 1)}
            doubts, is_used = [*doubts, "these are in alphabetical order; number them from low to high"], False
    if guess.answers and len(guess.values) and not guess.is_numeric and "recode" not in keys:
        keys["type"] = "categorical"
        doubts.append("it holds both words and numbers")
    return _entry(guess.name, keys, doubts, is_used) if keys else []


def _scale(scale: ScaleGuess, is_used: bool) -> list[str]:
    keys = {"items": [item.name for item in scale.items], "range": scale.range}
    optional: dict[str, Any] = {"reverse": scale.reverse, "recode": scale.recode}
    doubts = ["the items", "range must be what was possible, not only what was chosen"]
    doubts += ["the reversed items run against the rest"] if scale.reverse else []
    return _entry(scale.name, keys | {key: value for key, value in optional.items() if value}, doubts, is_used)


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
