"""The clean stage: exclusions, then the values of every column that a model uses."""

import re
from dataclasses import replace

import numpy as np

from regpipe.data import arrays
from regpipe.data.cases import Cases
from regpipe.data.catalogue import Catalogue
from regpipe.data.categories import as_categorical, is_categorical
from regpipe.data.cleaned import Cleaned
from regpipe.data.code_lists import refuse_run_together
from regpipe.data.exclusion import all_cases, apply_rules, has_column
from regpipe.data.recipe import resolve
from regpipe.data.records import Exclusion, Item, Measure, Recipe
from regpipe.data.roles import checked_weights, cluster_codes, sequence
from regpipe.data.table import RawTable
from regpipe.data.totals import refuse_labelled_totals, refuse_unlabelled_totals
from regpipe.data.values import ColumnValues
from regpipe.data.variables import Categorical
from regpipe.errors import Problems, Where, refusal
from regpipe.names import quote
from regpipe.study.schema import Analysis, SecondFile

_LONGEST_LABEL = 50


def clean(table: RawTable, study: Analysis, model: str) -> Cleaned:
    catalogue, problems = Catalogue(study, table), Problems()
    return _Cleaner(catalogue, model, resolve(catalogue, model, problems), problems).run()


def clean_second_file(table: RawTable, study: Analysis, model: str, first: Cleaned, key: SecondFile) -> Cleaned:
    """The file that `key` names, by the rules of the first file, whose ID column it need not have."""
    catalogue, recipe = Catalogue(study, table), first.recipe.for_second_file(key)
    if study.data.id and not has_column(catalogue, study.data.id):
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
        cases, applied = apply_rules(catalogue, model, cases, problems, second_file)
        kind = catalogue.study.models[model].weight_kind if recipe.weight else None
        table = catalogue.table
        self.result = Cleaned(recipe, table.reading, table.rows, cases, [rule.record for rule in applied], kind)

    def run(self) -> Cleaned:
        recipe, result = self.recipe, self.result
        with self.problems.gather(*self.where, "weights"):
            if recipe.weight:
                self._weights(recipe.weight)
        result.cases = _with_repeats(result.cases)
        with self.problems.gather("data", "path"):
            refuse_labelled_totals(self.catalogue.table, result.cases, self.second_file)
        for name in recipe.variables:
            self._scale(name) if name in recipe.scales else self._variable(name)
        with self.problems.gather(*self.where, "cluster"):
            if recipe.cluster:
                result.clusters = cluster_codes(self.catalogue, self._values(recipe.cluster))
        with self.problems.gather(*self.where, "order"):
            if recipe.order:
                result.order = sequence(self._values(recipe.order))
        self.problems.raise_any()
        columns = [*result.variables.values(), *result.items.values()]
        refuse_unlabelled_totals(self.catalogue.table, columns, result.cases, self.second_file)
        self._keep_labels_distinct()
        return result

    def _values(self, name: str, item: Item | None = None) -> ColumnValues:
        column = ColumnValues(self.catalogue, name, self.result.cases, item)
        if not self.second_file:
            refuse_run_together(column, self.catalogue.table)
        column.apply_recode()
        self.result.changes[name] = column.changes
        header = self.catalogue.column(name)
        described = header.metadata.label or (header.name if column.spec.column else "")
        # A file's label can stand in a sentence if it is short and no question. Its question number cannot.
        short = re.sub(r"^\w{0,3}\d\w{0,2}[.)] +|:$", "", header.metadata.label)
        fits = 0 < len(short) <= _LONGEST_LABEL and "?" not in short and not column.spec.column
        label = column.spec.label or (short if fits else name)
        self.result.measures.setdefault(name, Measure(label, "" if described == label else described))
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
            self.result.variables[name] = as_categorical(column) if categorical else column.as_numeric()

    def _scale(self, name: str) -> None:
        if name == self.recipe.by:
            self.problems.add(f"by needs categories, and {quote(name)} is a scale.", *self.where, "by")
        key = self.recipe.scales[name]
        self.result.measures[name] = Measure(self.catalogue.study.scales[name].label or name, scale=key)
        for item in key.items:
            with self.problems.gather("scales", item.owner, "items"):
                if item not in self.result.items:
                    self.result.items[item] = self._values(item.name, item).as_answers()

    def _weights(self, name: str) -> None:
        result = self.result
        weights = checked_weights(self._values(name), result.weight_kind)
        if (zero := weights == 0).any():
            result.exclusions.append(Exclusion("", None, int(zero.sum())))
        result.cases, result.weights = result.cases.take(~zero), weights[~zero]

    def _keep_labels_distinct(self) -> None:
        measures = self.result.measures
        labels = [measure.label for measure in measures.values()]
        for name, measure in measures.items():
            if labels.count(measure.label) > 1 and measure.label != name:
                measures[name] = replace(measure, label=f"{measure.label} ({name})")


def _with_repeats(cases: Cases) -> Cases:
    if cases.ids is None:
        return cases
    codes, distinct = arrays.encode(cases.ids if len(cases) == len(cases.ids) else arrays.take(cases.ids, cases.rows))
    twice = np.flatnonzero(np.bincount(codes, minlength=len(distinct))[: len(distinct)] > 1)
    return Cases(cases.rows, cases.ids, frozenset(filter(None, arrays.take(distinct, twice).to_pylist())))
