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
from regpipe.data.roles import with_roles
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Categorical
from regpipe.study.schema import Analysis

_CLEANING_KEYS = ("column", "missing_codes", "replace", "recode", "levels", "reference")


@dataclass
class Reduced:
    columns: dict[str, dict[str, CleanColumn]] = field(default_factory=dict)  # by file and name, on every row
    variables: dict[str, dict[str, Any]] = field(default_factory=dict)
    scale_recodes: dict[str, dict[str, str | None]] = field(default_factory=dict)

    def versions(self, name: str) -> list[CleanColumn]:
        """A column in each file that has it."""
        return [columns[name] for columns in self.columns.values() if name in columns]


def reduce_files(study: Analysis, uses: list[Use]) -> Reduced:
    needs = _needs(study, uses)
    reduced = Reduced()
    for path in dict.fromkeys(use.path for use in uses):
        reduced.columns[path] = _columns([use for use in uses if use.path == path], needs)
    for name, wanted in needs.items():
        reduced.variables[name] = _declaration(uses[0].catalogue, name, wanted, reduced.versions(name))
    for item in {item for use in uses for item in use.cleaned.items}:
        scale = study.scales[item.owner]
        wanted = needs[item.name]
        if wanted.is_recoded_by_scales and (scale.recode or scale.missing_codes):
            alike = next(other for other in wanted.items if _treatment(study, other) == _treatment(study, item))
            for version in reduced.versions(item.name):
                recode = reduced.scale_recodes.get(item.owner, {}) | version.recodes[alike]
                reduced.scale_recodes[item.owner] = dict(sorted(recode.items()))
    return reduced


def _columns(uses: list[Use], needs: dict[str, Needs]) -> dict[str, CleanColumn]:
    """Takes the uses of one file."""
    catalogue = uses[0].catalogue
    rows = _rows_needed(uses)
    columns = {}
    for name in sorted(rows, key=catalogue.position):
        column = clean_column(catalogue, name, Cases(np.flatnonzero(rows[name])), needs[name])
        column.texts = on_every_row(column.texts, rows[name])
        columns[name] = column
    return columns


def on_every_row(texts: pa.Array, is_given: np.ndarray) -> pa.Array:
    """The other rows stay empty."""
    positions = np.where(is_given, np.cumsum(is_given) - 1, len(texts))
    return arrays.take(pa.concat_arrays([texts, arrays.from_texts([None])]), positions)


def _rows_needed(uses: list[Use]) -> dict[str, np.ndarray]:
    needed: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(uses[0].catalogue.table.rows, bool))
    for use in uses:
        cleaned = use.cleaned
        for name in cleaned.recipe.columns:
            needed[name][cleaned.cases.rows] = True
        for role, name in with_roles(cleaned.recipe.design):
            if role.zero_excludes_case:  # the zeros must exclude them again
                needed[name][cleaned.weightless] = True
    return needed


def _treatment(study: Analysis, item: Item) -> str:
    """Equal for scales that clean their items alike."""
    scale = study.scales[item.owner]
    return json.dumps([scale.recode, scale.missing_codes, scale.range])


def _needs(study: Analysis, uses: list[Use]) -> dict[str, Needs]:
    needs: dict[str, Needs] = defaultdict(Needs)
    for use in uses:
        for item in use.cleaned.items:
            if _treatment(study, item) not in (_treatment(study, other) for other in needs[item.name].items):
                needs[item.name].items.append(item)
        for name, variable in use.cleaned.variables.items():
            if isinstance(variable, Categorical):
                needs[name].as_categories = True
                needs[name].analysed_levels.update(use.analysed_levels[name])
            else:
                needs[name].as_numbers = True
        for role, name in with_roles(use.cleaned.recipe.design):
            if role.stand_in:
                needs[name].roles.append(role)
            else:
                needs[name].as_numbers = True
    contested = [wanted for wanted in needs.values() if len(wanted.items) > 1 or (wanted.items and wanted.is_variable)]
    treatments = {_treatment(study, item) for wanted in contested for item in wanted.items}
    for wanted in needs.values():
        wanted.is_recoded_by_scales = any(_treatment(study, item) in treatments for item in wanted.items)
    return needs


def _declaration(catalogue: Catalogue, name: str, needs: Needs, versions: list[CleanColumn]) -> dict[str, Any]:
    keys = catalogue.spec(name).model_dump(mode="json", exclude_unset=True, exclude=set(_CLEANING_KEYS))
    if needs.takes_stand_ins:
        keys = {}
    elif needs.as_categories and not needs.as_numbers:
        keys["type"] = "categorical"
    elif not needs.as_categories and needs.as_numbers and versions[0].metadata.value_labels:
        keys["type"] = "numeric"
    label = catalogue.measure(name).label
    if label != name:
        keys["label"] = label
    levels = sorted(level for version in versions for level in version.levels)
    if levels:
        keys["levels"] = {value: level for _, value, level in levels}
    if versions[0].reference:
        keys["reference"] = versions[0].reference
    return keys
