"""The data files cut down to the cleaned values that the models use, and the declarations that those still need."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from regpipe.archive.columns import CleanColumn, Needs, clean_column
from regpipe.archive.uses import Use
from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.records import Item
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Categorical
from regpipe.study.schema import Analysis

_CLEANING_KEYS = ("column", "missing_codes", "replace", "recode", "levels", "reference")


@dataclass
class Reduced:
    columns: dict[str, dict[str, CleanColumn]] = field(default_factory=dict)  # by file and name, on every row
    variables: dict[str, dict[str, Any]] = field(default_factory=dict)
    scale_recodes: dict[str, dict[str, str | None]] = field(default_factory=dict)


def reduce_files(study: Analysis, uses: list[Use]) -> Reduced:
    needs, reduced = _needs(study, uses), Reduced()
    for path, catalogue in {use.path: use.catalogue for use in uses}.items():
        rows = _rows_needed([use for use in uses if use.path == path])
        columns = reduced.columns[path] = {}
        for name in sorted(rows, key=catalogue.position):
            columns[name] = clean_column(catalogue, name, Cases(np.flatnonzero(rows[name])), needs[name])
            columns[name].texts = on_every_row(columns[name].texts, rows[name])
    for name, wanted in needs.items():
        versions = [columns[name] for columns in reduced.columns.values() if name in columns]
        reduced.variables[name] = _declaration(uses[0].catalogue, name, wanted, versions)
    for item in {item for use in uses for item in use.cleaned.items}:
        scale = study.scales[item.owner]
        if needs[item.name].is_recoded_by_scales and (scale.recode or scale.missing_codes):
            like = next(own for own in needs[item.name].items if _treatment(study, own) == _treatment(study, item))
            for columns in (columns for columns in reduced.columns.values() if item.name in columns):
                recode = reduced.scale_recodes.get(item.owner, {}) | columns[item.name].recodes[like]
                reduced.scale_recodes[item.owner] = dict(sorted(recode.items()))
    return reduced


def on_every_row(texts: pa.Array, is_given: np.ndarray) -> pa.Array:
    """The other rows stay empty."""
    positions = np.where(is_given, np.cumsum(is_given) - 1, len(texts))
    return arrays.take(pa.concat_arrays([texts, arrays.from_texts([None])]), positions)


def _rows_needed(uses: list[Use]) -> dict[str, np.ndarray]:
    needed: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(uses[0].catalogue.table.rows, bool))
    for use in uses:
        for name in use.cleaned.recipe.columns:
            needed[name][use.kept if name == use.cleaned.recipe.weight else use.cleaned.cases.rows] = True
    return needed


def _treatment(study: Analysis, item: Item) -> str:
    """Equal for scales that clean their items alike."""
    scale = study.scales[item.owner]
    return json.dumps([scale.recode, scale.missing_codes, scale.range])


def _needs(study: Analysis, uses: list[Use]) -> dict[str, Needs]:
    needs: dict[str, Needs] = defaultdict(Needs)
    for use in uses:
        recipe = use.cleaned.recipe
        for item in use.cleaned.items:
            if _treatment(study, item) not in (_treatment(study, other) for other in needs[item.name].items):
                needs[item.name].items.append(item)
        for name, variable in use.cleaned.variables.items():
            if isinstance(variable, Categorical):
                needs[name].as_categories = True
                needs[name].analysed_levels.update(use.analysed_levels[name])
            else:
                needs[name].as_numbers = True
        if recipe.weight:
            needs[recipe.weight].as_numbers = True
        if recipe.order:
            needs[recipe.order].as_order = True
    contested = [wanted for wanted in needs.values() if len(wanted.items) + wanted.is_variable > 1]
    treatments = {_treatment(study, item) for wanted in contested for item in wanted.items}
    for wanted in needs.values():
        wanted.is_recoded_by_scales = any(_treatment(study, item) in treatments for item in wanted.items)
    return needs


def _declaration(catalogue: Catalogue, name: str, needs: Needs, versions: list[CleanColumn]) -> dict[str, Any]:
    keys = catalogue.spec(name).model_dump(mode="json", exclude_unset=True, exclude=set(_CLEANING_KEYS))
    if not (needs.items or needs.is_variable):
        keys = {}
    elif needs.as_categories and not needs.as_numbers:
        keys["type"] = "categorical"
    elif not needs.as_categories and needs.as_numbers and versions[0].metadata.value_labels:
        keys["type"] = "numeric"
    if (label := catalogue.measure(name).label) != name:
        keys["label"] = label
    if levels := sorted(level for version in versions for level in version.levels):
        keys["levels"] = {value: level for _, value, level in levels}
    return keys | ({"reference": versions[0].reference} if versions[0].reference else {})
