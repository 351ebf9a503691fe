"""The clean stage: exclusions, then the values of every column that a model uses."""

import re
from dataclasses import replace

import numpy as np

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.cases import Cases
from regpipe.data.catalogue import Catalogue
from regpipe.data.categories import as_categorical, is_categorical, refuse_gap_marks
from regpipe.data.cells import identifiers
from regpipe.data.cleaned import Cleaned
from regpipe.data.exclusion import ISO_DATE, all_cases, apply_rules, has_column
from regpipe.data.recipe import resolve
from regpipe.data.records import Exclusion, Item, Measure, Recipe
from regpipe.data.table import RawTable
from regpipe.data.values import ColumnValues
from regpipe.data.variables import Categorical, Numeric
from regpipe.errors import Problems, StudyError, Where, refusal
from regpipe.names import quote
from regpipe.study.schema import Analysis

_LONGEST_LABEL = 50
_SUMMARY_ROW = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average|median|sd|count):?", re.IGNORECASE)


def clean(table: RawTable, study: Analysis, model: str) -> Cleaned:
    catalogue, problems = Catalogue(study, table), Problems()
    return _Cleaner(catalogue, model, resolve(catalogue, model, problems), problems).run()


def clean_second_file(table: RawTable, study: Analysis, model: str, first: Cleaned, *, outcome: bool) -> Cleaned:
    """By the rules of the first file. Cases to predict need no outcome, and neither file needs weights or IDs."""
    recipe = first.recipe
    needed = {name for formula in recipe.formulas.values() for name in formula.predictors}
    needed |= {formula.outcome.variable for formula in recipe.formulas.values() if outcome}
    catalogue = Catalogue(study, table)
    if study.data.id and not has_column(catalogue, study.data.id):
        catalogue = Catalogue(study.model_copy(update={"data": study.data.model_copy(update={"id": None})}), table)
    weight = recipe.weight if outcome else None
    scales = {name: key for name, key in recipe.scales.items() if name in needed}
    recipe = Recipe(recipe.formulas, tuple(name for name in recipe.variables if name in needed), scales, weight=weight)
    return _Cleaner(catalogue, model, recipe, Problems(), first).run()


class _Cleaner:
    def __init__(
        self, catalogue: Catalogue, model: str, recipe: Recipe, problems: Problems, first: Cleaned | None = None
    ) -> None:
        self.catalogue, self.problems, self.first, self.recipe = catalogue, problems, first, recipe
        self.where: Where = ("models", model)
        cases = all_cases(catalogue, problems)
        cases, applied = apply_rules(catalogue, model, cases, problems, second_file=first is not None)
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
            self._check_last_rows()
        for name in recipe.variables:
            self._scale(name) if name in recipe.scales else self._variable(name)
        with self.problems.gather(*self.where, "cluster"):
            if recipe.cluster:
                self._clusters(recipe.cluster)
        with self.problems.gather(*self.where, "order"):
            if recipe.order:
                result.order = sequence(self._values(recipe.order))
        self.problems.raise_any()
        self._check_for_totals()
        self._keep_labels_distinct()
        return result

    def _values(self, name: str, item: Item | None = None) -> ColumnValues:
        column = ColumnValues(self.catalogue, name, self.result.cases, item)
        column.apply_recode()
        self.result.changes[name] = column.changes
        header = self.catalogue.column(name)
        described = header.metadata.label or (header.name if column.spec.column else "")
        fits = header.metadata.label and len(described) <= _LONGEST_LABEL and not column.spec.column
        label = column.spec.label or (described if fits else name)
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
                    self.result.items[item] = self._values(item.name, item).as_numeric()

    def _weights(self, name: str) -> None:
        column, result = self._values(name), self.result
        column.require_numbers()
        numbers = column.cells.numbers
        if (numbers < 0).any():
            raise refusal(
                f"A weight cannot be negative, but {quote(name)} has {column.examples(numbers < 0)}. "
                "Correct the data, or add the value to missing_codes."
            )
        weights = column.as_numeric().values
        if not (weights > 0).any():
            raise refusal(f"Every weight in {quote(name)} is zero or missing, so no case is left. Check the column.")
        if result.weight_kind == "frequency":
            if (fractional := numbers % 1 > 0).any():
                raise refusal(
                    f"Frequency weights count cases, but {quote(name)} has {column.examples(fractional)}. "
                    "For survey weights use kind: sampling."
                )
            if np.nansum(weights) > limits.FREQUENCY_TOTAL:
                raise refusal(f"The counts in {quote(name)} add up to over the limit of {limits.FREQUENCY_TOTAL:,}.")
        if (zero := weights == 0).any():
            result.exclusions.append(Exclusion("", None, int(zero.sum())))
        result.cases, result.weights = result.cases.take(~zero), weights[~zero]

    def _clusters(self, name: str) -> None:
        column = self._values(name)
        refuse_gap_marks(column)
        cells = column.cells
        if column.spec.replace or column.spec.recode:
            names = arrays.take(arrays.from_texts(list(map(cells.text, range(len(cells.numbers))))), cells.codes)
        else:
            names = identifiers(self.catalogue.column(name).take(self.result.cases.rows))
        self.result.clusters = np.where(cells.blank[cells.codes], -1, arrays.encode(names)[0])

    def _check_last_rows(self) -> None:
        """A row of totals or means under the data would count as a person."""
        table, cases = self.catalogue.table, self.result.cases
        for case in range(max(1, len(cases) - 4), len(cases)):
            row = int(cases.rows[case])
            first = next((column for column in table.columns if column.take(np.array([row])).filled[0]), None)
            if first is None or first.texts is None:
                continue
            word = (first.texts[row].as_py() or "").strip()
            if _SUMMARY_ROW.fullmatch(word) and word not in first.texts[:row].to_pylist():
                raise _summary_row(row + 1, f"it starts with {quote(word)}")

    def _check_for_totals(self) -> None:
        every = [*self.result.variables.values(), *self.result.items.values()]
        columns = [variable.values for variable in every if isinstance(variable, Numeric)]
        if len(columns) > 1 and len(columns[0]) > 5 and all(_ends_in_its_total(values) for values in columns):
            self.problems.found += _summary_row(self.result.cases.row(-1), "it is the sum of the rows above").problems
            self.problems.raise_any()

    def _keep_labels_distinct(self) -> None:
        measures = self.result.measures
        labels = [measure.label for measure in measures.values()]
        for name, measure in measures.items():
            if labels.count(measure.label) > 1 and measure.label != name:
                measures[name] = replace(measure, label=f"{measure.label} ({name})")


def _ends_in_its_total(values: np.ndarray) -> bool:
    return bool(values[-1] != 0 and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4, atol=0))


def _summary_row(row: int, sign: str) -> StudyError:
    return refusal(
        f"Data row {row} looks like a row of totals or averages, not a case: {sign}. Delete it, or add this under "
        f"exclude: Totals: row number == {row}",
        *("data", "path"),
    )


def sequence(column: ColumnValues) -> np.ndarray:
    """Numbers that sort as the column does: itself, the ranks of its dates, or its declared levels."""
    cells = column.cells
    if column.spec.levels:
        codes = as_categorical(column).codes
        return np.where(codes < 0, np.nan, codes)
    if not cells.words:
        return cells.numbers[cells.codes]
    others = ~cells.blank & ~cells.mask(entry for entry, word in cells.words.items() if ISO_DATE.fullmatch(word))
    if others.any():
        raise refusal(
            f"order needs numbers, dates written as 2024-01-31, or levels, but {quote(column.name)} has "
            f"{column.examples(others & cells.mask(cells.words)) or 'both numbers and dates'}."
        )
    ranks = np.full(len(cells.numbers), np.nan)
    ranks[list(cells.words)] = np.unique(
        [word.replace("T", " ") for word in cells.words.values()], return_inverse=True
    )[1]
    return ranks[cells.codes]


def _with_repeats(cases: Cases) -> Cases:
    if cases.ids is None:
        return cases
    codes, distinct = arrays.encode(cases.ids if len(cases) == len(cases.ids) else arrays.take(cases.ids, cases.rows))
    twice = np.flatnonzero(np.bincount(codes, minlength=len(distinct))[: len(distinct)] > 1)
    return Cases(cases.rows, cases.ids, frozenset(filter(None, arrays.take(distinct, twice).to_pylist())))
