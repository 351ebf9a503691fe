"""One model's use of one file: exclusions, then the values of every variable that it needs."""

from dataclasses import replace
from typing import Any

import numpy as np

from regpipe.data import arrays
from regpipe.data.cleaning.categories import as_categorical, has_only_labelled_codes, is_categorical
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.computing.computer import Computer, standards_of
from regpipe.data.cleaning.computing.inputs import Dataset, Log
from regpipe.data.cleaning.exclusion import Screening
from regpipe.data.cleaning.guards.totals import refuse_labelled_totals, refuse_unlabelled_totals
from regpipe.data.cleaning.values import ColumnValues
from regpipe.data.records import Item, Measure, Recipe
from regpipe.data.roles import Role, with_roles
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.design import Design
from regpipe.data.sample.variables import Answers, Categorical, Numeric, Variable
from regpipe.errors import Problems, Where, refusal
from regpipe.names import quote
from regpipe.study.schema import SecondFile


class Cleaner:
    def __init__(
        self,
        dataset: Dataset,
        model: str,
        recipe: Recipe,
        problems: Problems,
        *,
        first: Cleaned | None = None,
        second_file: SecondFile | None = None,
    ) -> None:
        self.catalogue = dataset.catalogue
        self.spec = self.catalogue.study.models[model]
        self.where: Where = ("models", model)
        self.recipe = recipe
        self.problems = problems
        self.first = first
        self.second_file = second_file
        counts = self._counting_column(dataset)
        earlier = first.applied if first else ()
        screening = Screening(dataset, model, problems, counts=counts, second_file=second_file, first=earlier)
        screening.apply_the_studys()
        log = Log()
        standards = standards_of(first.computations) if first else None
        of_the_study = Computer(dataset, screening.cases, log=log, standards=standards, counts=counts)
        screening.apply_the_models()
        self.computer = of_the_study.within(screening.cases)
        self.result = Cleaned(
            recipe=recipe,
            reading=self.catalogue.table.reading,
            read=screening.read,
            cases=screening.cases,
            applied=screening.applied,
            design=Design(weight_kind=self.spec.weight_kind if recipe.weight else None),
            definitions=dataset.definitions,
            measures=log.measures,
            changes=log.changes,
        )

    def _counting_column(self, dataset: Dataset) -> str | None:
        """That of the frequency weights, which a file of cases to predict need not have."""
        name = (self.first.recipe if self.first else self.recipe).weight
        return name if name and self.spec.weight_kind == "frequency" and dataset.can_give(name) else None

    def run(self) -> Cleaned:
        result = self.result
        recipe = self.recipe
        table = self.catalogue.table
        real_rows = self.catalogue.study.data.real_rows
        # These settle who the cases are, so that junk in a row that they exclude stops nothing.
        for role, name in with_roles(recipe.design):
            if role.zero_excludes_case:
                self._design_column(role, name)
        if not (recipe.weight or self.second_file):
            self._check_no_weight_is_ignored()
        result.cases = _with_repeats(result.cases)
        self.computer = self.computer.within(result.cases)
        if table.reading.is_guarded:
            with self.problems.gather("data", "path"):
                refuse_labelled_totals(table, result.cases, real_rows, self.second_file)
        for name in dict.fromkeys([*recipe.variables, *recipe.described, *recipe.scales]):
            if name in recipe.scales:
                self._scale(name)
            else:
                self._variable(name)
        for role, name in with_roles(recipe.design):
            if not role.zero_excludes_case:
                self._design_column(role, name)
        with self.problems.gather(*self.where):
            self.computer.make(recipe.computed)
        self.problems.raise_any()
        result.computations = {name: self.computer.computations[name] for name in recipe.computed}
        if table.reading.is_guarded:
            refuse_unlabelled_totals(table, self._columns_of_the_file(), result.cases, real_rows, self.second_file)
        if result.design.counts is not None:
            result.counted_cases = int(np.nansum(result.design.counts))
        if self.catalogue.study.identify == "none":
            result.cases = replace(result.cases, ids=None, repeated=frozenset())
        return result

    def _columns_of_the_file(self) -> list[Variable | Answers]:
        """In which a row of totals would show. It would not in what is computed from them."""
        read: dict[tuple[str, Item | None], Variable | Answers]
        read = {(name, None): variable for name, variable in self.result.variables.items()}
        read |= {key: answers for key, answers in self.computer.inputs.numbers_read.items() if key not in read}
        return [column for (name, _), column in read.items() if not self.catalogue.is_made(name)]

    def _values(self, name: str) -> ColumnValues:
        self.computer.make([name])
        column = self.computer.inputs.recoded(name)
        self.result.changes[name] = column.changes  # in place of what an expression noted
        return column

    def _place_of(self, name: str) -> Where:
        study = self.catalogue.study
        if name in study.variables:
            return ("variables", name)
        return self.where if name in self.recipe.variables else ("participants", "describe")

    def _variable(self, name: str) -> None:
        with self.problems.gather(*self._place_of(name)):
            self.computer.make([name])
            numbers = None if name == self.recipe.by else self.computer.inputs.plain_numbers(name)
            if numbers is not None:
                self.result.variables[name] = Numeric(numbers)
                return
            column = self._values(name)
            if not self._is_categorical(column):
                self.result.variables[name] = column.as_numeric()
                return
            variable = as_categorical(column)
            column.changes.public.update(self.computer.dataset.definitions.words_typed_for(name))
            write_ins = tuple(level for level in variable.levels if level not in column.changes.public)
            self.result.variables[name] = variable
            self.result.measures[name] = replace(self.result.measures[name], write_ins=write_ins)

    def _is_categorical(self, column: ColumnValues) -> bool:
        name = column.name
        is_outcome = any(formula.outcome.variable == name for formula in self.recipe.formulas.values())
        if is_outcome and column.spec.is_categorical:
            raise refusal(f"The outcome {quote(name)} is categorical, and linear regression needs a quantity.")
        if self.first:
            return isinstance(self.first.variables[name], Categorical)
        if name == self.recipe.by:
            return True
        if name not in self.recipe.variables and has_only_labelled_codes(column):  # counts are true of a rating too
            return column.spec.type != "numeric"
        return not is_outcome and is_categorical(column)

    def _scale(self, name: str) -> None:
        if name == self.recipe.by:
            self.problems.add(
                f"by needs categories, and {quote(name)} is a scale. Cut it with band, under compute.",
                *self.where,
                "by",
            )
        result = self.result
        key = self.recipe.scales[name]
        result.measures[name] = Measure(name, scale=key, guessed=tuple(self.catalogue.study.scales[name].guessed))
        with self.problems.gather("scales", name):
            result.items |= self.computer.items_of(name)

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
