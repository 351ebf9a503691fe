"""The data files cut down to the cleaned values that the models use, and the declarations that those still need."""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regpipe.archive.columns import CleanColumn, Needs, clean_column
from regpipe.archive.formulas import Formulas
from regpipe.archive.uses import Use
from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.records import Item
from regpipe.data.roles import with_roles
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Categorical
from regpipe.study.schema import Analysis

_CLEANING_KEYS = ("column", "missing_codes", "replace", "recode", "levels", "reference", "dates")


@dataclass
class Reduced:
    columns: dict[str, dict[str, CleanColumn]] = field(default_factory=dict)  # by file and name, on every row
    variables: dict[str, dict[str, Any]] = field(default_factory=dict)
    scale_recodes: dict[str, dict[str, str | None]] = field(default_factory=dict)

    def versions(self, name: str) -> list[CleanColumn]:
        """A column in each file that has it."""
        return [columns[name] for columns in self.columns.values() if name in columns]


def reduce_files(study: Analysis, uses: list[Use], formulas: Formulas) -> Reduced:
    needs = _needs(study, uses, formulas)
    reduced = Reduced()
    for path in dict.fromkeys(use.path for use in uses):
        reduced.columns[path] = _columns([use for use in uses if use.path == path], needs, formulas)
    for name, wanted in needs.items():
        reduced.variables[name] = _declaration(uses[0].catalogue, name, wanted, reduced.versions(name))
        reduced.variables[name] |= formulas.account_of(name)
    for name in formulas.redone:
        reduced.variables[name] = uses[0].catalogue.spec(name).model_dump(mode="json", exclude_unset=True)
    for item in {item for use in uses for item in use.cleaned.items if item.name in needs}:
        scale = study.scales[item.owner]
        wanted = needs[item.name]
        if wanted.is_recoded_by_scales and (scale.recode or scale.missing_codes):
            alike = next(other for other in wanted.items if _treatment(study, other) == _treatment(study, item))
            for version in reduced.versions(item.name):
                recode = reduced.scale_recodes.get(item.owner, {}) | version.recodes[alike]
                reduced.scale_recodes[item.owner] = dict(sorted(recode.items()))
    return reduced


def _columns(uses: list[Use], needs: dict[str, Needs], formulas: Formulas) -> dict[str, CleanColumn]:
    """Takes the uses of one file. Its own columns come first, in its order."""
    catalogue = uses[0].catalogue
    rows = _rows_needed(uses, formulas)
    of_the_file = sorted((name for name in rows if not catalogue.is_made(name)), key=catalogue.position)
    columns = {}
    for name in [*of_the_file, *filter(catalogue.is_made, rows)]:
        cases = Cases(np.flatnonzero(rows[name]))
        made = formulas.values_of(name, uses[0].path)
        column = clean_column(catalogue, name, cases, needs[name], made and made.take(cases.rows))
        column.texts = arrays.spread(column.texts, rows[name])
        columns[name] = column
    return columns


def _rows_needed(uses: list[Use], formulas: Formulas) -> dict[str, np.ndarray]:
    needed: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(uses[0].catalogue.table.rows, bool))
    for use in uses:
        cleaned = use.cleaned
        for name in cleaned.recipe.described:
            needed[name][use.scored.sample.cases.rows] = True
        for name in [*replace(cleaned.recipe, described=()).columns, *formulas.inputs_in(use)]:
            needed[name][cleaned.cases.rows] = True
        for role, name in with_roles(cleaned.recipe.design):
            if role.zero_excludes_case:  # the zeros must exclude them again
                needed[name][cleaned.weightless] = True
    is_made_again = {*formulas.redone, *uses[0].catalogue.study.scales}
    return {name: rows for name, rows in needed.items() if name not in is_made_again}


def _treatment(study: Analysis, item: Item) -> str:
    """Equal for scales that clean their items alike."""
    scale = study.scales[item.owner]
    return json.dumps([scale.recode, scale.missing_codes, scale.range])


def _needs(study: Analysis, uses: list[Use], formulas: Formulas) -> dict[str, Needs]:
    needs: dict[str, Needs] = defaultdict(Needs)
    for use in uses:
        for item in use.cleaned.items:
            _add_numbers(study, needs[item.name], item)
        for name, variable in use.cleaned.variables.items():
            if isinstance(variable, Categorical):
                needs[name].as_categories = True
                needs[name].analysed_levels.update(use.named_levels[name])
            else:
                needs[name].as_numbers = True
        for role, name in with_roles(use.cleaned.recipe.design):
            if role.stand_in:
                needs[name].roles.append(role)
            else:
                needs[name].as_numbers = True
        for name in formulas.inputs_in(use):
            _add_numbers(study, needs[name], use.computer.dataset.item_named(name))
    for name in [*formulas.redone, *study.scales]:
        needs.pop(name, None)
    contested = [wanted for wanted in needs.values() if len(wanted.items) > 1 or (wanted.items and wanted.is_variable)]
    treatments = {_treatment(study, item) for wanted in contested for item in wanted.items}
    for wanted in needs.values():
        wanted.is_recoded_by_scales = any(_treatment(study, item) in treatments for item in wanted.items)
    return needs


def _add_numbers(study: Analysis, needs: Needs, item: Item | None) -> None:
    """As the column has them, or as a scale reads its item."""
    if item is None:
        needs.as_numbers = True
    elif _treatment(study, item) not in (_treatment(study, other) for other in needs.items):
        needs.items.append(item)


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
