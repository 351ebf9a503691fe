"""The clean stage: exclusions, then the values of every column that a model uses."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.cleaning.branches import refuse_branches
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.categories import as_categorical, is_categorical
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.code_lists import refuse_run_together
from regpipe.data.cleaning.exclusion import all_cases, apply_rules
from regpipe.data.cleaning.recipe import resolve
from regpipe.data.cleaning.roles import checked_weights, cluster_codes, sequence
from regpipe.data.cleaning.totals import refuse_labelled_totals, refuse_unlabelled_totals
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.records import Exclusion, Item, Measure, Recipe
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Categorical
from regpipe.data.table import RawTable
from regpipe.errors import Problems, Where, refusal
from regpipe.names import quote
from regpipe.study.schema import Analysis, SecondFile


def clean(table: RawTable, study: Analysis, model: str) -> Cleaned:
    catalogue, problems = Catalogue(study, table), Problems()
    return _Cleaner(catalogue, model, resolve(catalogue, model, problems), problems).run()


def clean_second_file(table: RawTable, study: Analysis, model: str, first: Cleaned, key: SecondFile) -> Cleaned:
    """The file that `key` names, by the rules of the first file, whose ID column it need not have."""
    catalogue, recipe = Catalogue(study, table), first.recipe.for_second_file(key)
    if study.data.id and not catalogue.has_column(study.data.id):
        catalogue = Catalogue(study.model_copy(update={"data": study.data.model_copy(update={"id": None})}), table)
    return _Cleaner(catalogue, model, recipe, Problems(), first, key).run()


class _Cleaner:
    def __init__(
        self,
        catalogue: Catalogue,
        model: str,
        recipe: Recipe,
        problems: Problems,
        first: Cleaned | None = None,
        second_file: SecondFile | None = None,
    ) -> None:
        self.catalogue, self.problems, self.first, self.recipe = catalogue, problems, first, recipe
        self.where: Where = ("models", model)
        self.second_file = second_file
        cases = all_cases(catalogue, problems)
        read = len(cases)
        cases, applied = apply_rules(catalogue, model, cases, problems, second_file)
        kind = catalogue.study.models[model].weight_kind if recipe.weight else None
        self.result = Cleaned(recipe, catalogue.table.reading, read, cases, [rule.record for rule in applied], kind)

    def run(self) -> Cleaned:
        recipe, result, table = self.recipe, self.result, self.catalogue.table
        real_rows = self.catalogue.study.data.real_rows
        with self.problems.gather(*self.where, "weights"):
            if recipe.weight:
                self._weights(recipe.weight)
            elif not self.second_file:
                self._refuse_ignored_weight()
        result.cases = _with_repeats(result.cases)
        with self.problems.gather("data", "path"):
            if table.reading.is_guarded:
                refuse_labelled_totals(table, result.cases, real_rows, self.second_file)
        for name in recipe.variables:
            self._scale(name) if name in recipe.scales else self._variable(name)
        with self.problems.gather(*self.where, "cluster"):
            if recipe.cluster:
                result.clusters = cluster_codes(self.catalogue, self._values(recipe.cluster))
        with self.problems.gather(*self.where, "order"):
            if recipe.order:
                result.order = sequence(self._values(recipe.order))
        self.problems.raise_any()
        if table.reading.is_guarded:
            columns = [*result.variables.values(), *result.items.values()]
            refuse_unlabelled_totals(table, columns, result.cases, real_rows, self.second_file)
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
        is_outcome = any(formula.outcome.variable == name for formula in self.recipe.formulas.values())
        with self.problems.gather(*(("variables", name) if name in self.catalogue.study.variables else self.where)):
            column = self._values(name)
            if is_outcome and (column.spec.type == "categorical" or column.spec.implies_categories):
                raise refusal(f"The outcome {quote(name)} is categorical, and linear regression needs a quantity.")
            if self.first:
                categorical = isinstance(self.first.variables[name], Categorical)
            else:
                categorical = name == self.recipe.by or (not is_outcome and is_categorical(column))
            variable = self.result.variables[name] = as_categorical(column) if categorical else column.as_numeric()
            levels = variable.levels if isinstance(variable, Categorical) else ()
            write_ins = tuple(level for level in levels if level not in column.changes.public)
            self.result.measures[name] = replace(self.result.measures[name], write_ins=write_ins)

    def _scale(self, name: str) -> None:
        if name == self.recipe.by:
            self.problems.add(f"by needs categories, and {quote(name)} is a scale.", *self.where, "by")
        key = self.recipe.scales[name]
        spec, result = self.catalogue.study.scales[name], self.result
        result.measures[name] = Measure(name, scale=key, guessed=tuple(spec.guessed))
        for item in key.items:
            with self.problems.gather("scales", item.owner, "items"):
                if item not in result.items:
                    result.items[item] = self._values(item.name, item).as_answers()
        is_whole = key.items and all(item in result.items for item in key.items)
        if is_whole and result.reading.is_guarded and not self.second_file:
            with self.problems.gather("scales", name):
                refuse_branches(name, key, [result.items[item] for item in key.items])

    def _refuse_ignored_weight(self) -> None:
        """SPSS takes any weight for a count of cases, so only the user knows which kind it is."""
        if (name := self.result.reading.weight) and not self.catalogue.study.data.file_weight:
            raise refusal(
                f"The file was saved with WEIGHT BY {name}, which SPSS applies on opening it. Add weights: "
                f"{{column: {name}, kind: sampling}} to the model if it is a survey weight, or kind: frequency if it "
                "counts identical cases, as SPSS assumes. To go without it, set file_weight: ignore under data."
            )

    def _weights(self, name: str) -> None:
        result = self.result
        weights = checked_weights(self._values(name), result.weight_kind)
        if (zero := weights == 0).any():
            result.exclusions.append(Exclusion("", None, int(zero.sum())))
        result.cases, result.weights = result.cases.take(~zero), weights[~zero]
        result.counted_cases = int(np.nansum(weights)) if result.weight_kind == "frequency" else None


def _with_repeats(cases: Cases) -> Cases:
    if cases.ids is None:
        return cases
    codes, distinct = arrays.encode(cases.ids if len(cases) == len(cases.ids) else arrays.take(cases.ids, cases.rows))
    twice = np.flatnonzero(np.bincount(codes, minlength=len(distinct))[: len(distinct)] > 1)
    if not (repeated := frozenset(filter(None, arrays.take(distinct, twice).to_pylist()))):
        return cases
    is_named = arrays.to_mask(pc.match_substring_regex(cases.ids, "."))[cases.rows]
    persons = np.zeros(len(cases.ids), np.int64)
    persons[cases.rows] = np.where(is_named, codes, len(distinct) + np.arange(len(cases)))
    return Cases(cases.rows, cases.ids, repeated, persons)
