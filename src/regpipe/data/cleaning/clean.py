"""The clean stage: exclusions, then the values of every column that a model uses."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.categories import as_categorical, is_categorical
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.exclusion import all_cases, apply_rules
from regpipe.data.cleaning.guards.branches import refuse_branches
from regpipe.data.cleaning.guards.code_lists import refuse_run_together
from regpipe.data.cleaning.guards.totals import refuse_labelled_totals, refuse_unlabelled_totals
from regpipe.data.cleaning.recipe import for_second_file, resolve
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.records import Item, Measure, Recipe
from regpipe.data.roles import Role, with_roles
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.design import Design
from regpipe.data.sample.variables import Categorical
from regpipe.data.table import RawTable
from regpipe.errors import Problems, Where, refusal
from regpipe.names import quote
from regpipe.study.schema import Analysis, SecondFile


def clean(table: RawTable, study: Analysis, model: str, *, identifying: Iterable[str] = ()) -> Cleaned:
    """Where `study` holds only some of the models, `identifying` must be the `identifying_columns` of them all."""
    catalogue = Catalogue(study, table, identifying)
    problems = Problems()
    recipe = resolve(catalogue, model, problems)
    return _Cleaner(catalogue, model, recipe, problems).run()


def clean_second_file(table: RawTable, study: Analysis, model: str, first: Cleaned, key: SecondFile) -> Cleaned:
    """The file that `key` names, by the rules of the first file, whose ID column it need not have."""
    catalogue = Catalogue(study, table)
    if study.data.id and not catalogue.has_column(study.data.id):
        without_id = study.data.model_copy(update={"id": None})
        catalogue = Catalogue(study.model_copy(update={"data": without_id}), table)
    recipe = for_second_file(first.recipe, key)
    return _Cleaner(catalogue, model, recipe, Problems(), first=first, second_file=key).run()


class _Cleaner:
    def __init__(
        self,
        catalogue: Catalogue,
        model: str,
        recipe: Recipe,
        problems: Problems,
        *,
        first: Cleaned | None = None,
        second_file: SecondFile | None = None,
    ) -> None:
        self.catalogue = catalogue
        self.spec = catalogue.study.models[model]
        self.where: Where = ("models", model)
        self.recipe = recipe
        self.problems = problems
        self.first = first
        self.second_file = second_file
        everyone = all_cases(catalogue, problems)
        cases, applied = apply_rules(catalogue, model, everyone, problems, second_file)
        self.result = Cleaned(
            recipe=recipe,
            reading=catalogue.table.reading,
            read=len(everyone),
            cases=cases,
            applied=applied,
            design=Design(weight_kind=self.spec.weight_kind if recipe.weight else None),
        )

    def run(self) -> Cleaned:
        result = self.result
        table = self.catalogue.table
        real_rows = self.catalogue.study.data.real_rows
        # These settle who the cases are, so that junk in a row that they exclude stops nothing.
        for role, name in with_roles(self.recipe.design):
            if role.zero_excludes_case:
                self._design_column(role, name)
        if not (self.recipe.weight or self.second_file):
            self._check_no_weight_is_ignored()
        result.cases = _with_repeats(result.cases)
        if table.reading.is_guarded:
            with self.problems.gather("data", "path"):
                refuse_labelled_totals(table, result.cases, real_rows, self.second_file)
        for name in self.recipe.variables:
            if name in self.recipe.scales:
                self._scale(name)
            else:
                self._variable(name)
        for role, name in with_roles(self.recipe.design):
            if not role.zero_excludes_case:
                self._design_column(role, name)
        self.problems.raise_any()
        if table.reading.is_guarded:
            columns = [*result.variables.values(), *result.items.values()]
            refuse_unlabelled_totals(table, columns, result.cases, real_rows, self.second_file)
        if result.design.counts is not None:
            result.counted_cases = int(np.nansum(result.design.counts))
        if self.catalogue.study.identify == "none":
            result.cases = replace(result.cases, ids=None, repeated=frozenset())
        return result

    def _values(self, name: str, item: Item | None = None) -> ColumnValues:
        column = ColumnValues(self.catalogue, name, self.result.cases, item)
        if not self.second_file:
            refuse_run_together(column, self.catalogue.table)
        column.apply_recode()
        self.result.changes[name] = column.changes
        self.result.measures.setdefault(name, replace(self.catalogue.unlabelled_measure(name), ends=column.ends()))
        return column

    def _variable(self, name: str) -> None:
        where = ("variables", name) if name in self.catalogue.study.variables else self.where
        with self.problems.gather(*where):
            column = self._values(name)
            if not self._is_categorical(column):
                self.result.variables[name] = column.as_numeric()
                return
            variable = as_categorical(column)
            write_ins = tuple(level for level in variable.levels if level not in column.changes.public)
            self.result.variables[name] = variable
            self.result.measures[name] = replace(self.result.measures[name], write_ins=write_ins)

    def _is_categorical(self, column: ColumnValues) -> bool:
        name = column.name
        is_outcome = any(formula.outcome.variable == name for formula in self.recipe.formulas.values())
        if is_outcome and (column.spec.type == "categorical" or column.spec.implies_categories):
            raise refusal(f"The outcome {quote(name)} is categorical, and linear regression needs a quantity.")
        if self.first:
            return isinstance(self.first.variables[name], Categorical)
        if name == self.recipe.by:
            return True
        return not is_outcome and is_categorical(column)

    def _scale(self, name: str) -> None:
        if name == self.recipe.by:
            self.problems.add(f"by needs categories, and {quote(name)} is a scale.", *self.where, "by")
        result = self.result
        key = self.recipe.scales[name]
        result.measures[name] = Measure(name, scale=key, guessed=tuple(self.catalogue.study.scales[name].guessed))
        for item in key.items:
            if item not in result.items:
                with self.problems.gather("scales", item.owner, "items"):
                    result.items[item] = self._values(item.name, item).as_answers()
        is_whole = key.items and all(item in result.items for item in key.items)
        if is_whole and result.reading.is_guarded and not self.second_file:
            with self.problems.gather("scales", name):
                refuse_branches(name, key, [result.items[item] for item in key.items])

    def _design_column(self, role: Role, name: str) -> None:
        result = self.result
        with self.problems.gather(*self.where, role.key):
            column = self._values(name)
            values = role.read(column)
            if role.check:
                role.check(column, self.spec)
            added: dict[str, Any] = {role.field: values}
            result.design = replace(result.design, **added)
            if role.zero_excludes_case:
                is_zero = values == 0
                result.weightless = np.concatenate([result.weightless, result.cases.rows[is_zero]])
                result.cases = result.cases.take(~is_zero)
                result.design = result.design.take(~is_zero)

    def _check_no_weight_is_ignored(self) -> None:
        """SPSS takes any weight for a count of cases, so only the user knows which kind it is."""
        reading = self.result.reading
        files = [("The file", reading.weight, "")]
        files += [(quote(join.name), join.reading.weight, join.suffix or "") for join in reading.joins]
        for file, name, suffix in files:
            if name and not self.catalogue.study.data.file_weight:
                self.problems.add(
                    f"{file} was saved with WEIGHT BY {name}, which SPSS applies on opening it. Add weights: "
                    f"{{column: {name}{suffix}, kind: sampling}} to the model if it is a survey weight, or "
                    "kind: frequency if it counts identical cases, as SPSS assumes. To go without it, set "
                    "file_weight: ignore under data.",
                    *self.where,
                    "weights",
                )


def _with_repeats(cases: Cases) -> Cases:
    """Notes the IDs that several cases share, and gives each person a number."""
    if cases.ids is None:
        return cases
    ids = cases.ids if len(cases) == len(cases.ids) else arrays.take(cases.ids, cases.rows)
    codes, distinct = arrays.encode(ids)
    uses = np.bincount(codes, minlength=len(distinct))[: len(distinct)]
    repeated = frozenset(filter(None, arrays.take(distinct, np.flatnonzero(uses > 1)).to_pylist()))
    if not repeated:
        return cases
    is_named = arrays.matching(ids, ".")
    persons = np.zeros(len(cases.ids), np.int64)
    persons[cases.rows] = np.where(is_named, codes, len(distinct) + np.arange(len(cases)))
    return replace(cases, repeated=repeated, persons=persons)
