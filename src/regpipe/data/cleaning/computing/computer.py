"""Making scales and computed variables in some cases, each once and after its inputs."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property

import numpy as np

from regpipe.data.cleaning.computing import arithmetic
from regpipe.data.cleaning.computing.definitions import context_of
from regpipe.data.cleaning.computing.evaluation import Evaluation, Found
from regpipe.data.cleaning.computing.inputs import Dataset, Inputs, Log
from regpipe.data.cleaning.guards.branches import refuse_branches
from regpipe.data.cleaning.guards.totals import refuse_labelled_totals
from regpipe.data.cleaning.scale_scores import as_expression, scale_scores
from regpipe.data.records import Computation, Item, Standard
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Answers
from regpipe.data.table import RawColumn
from regpipe.errors import Problems, StudyError, refusal
from regpipe.numerics import moments
from regpipe.study.expressions.text import as_text
from regpipe.study.expressions.tree import Call, Expression, Name, names_in, walk

_NO_SPREAD = 1e-13  # relative to the mean


class Computer:
    """z and its kin are taken over the `population`, which holds these cases. By default it is just these.

    `standards` are any that are settled already, and `counts` names the column of frequency weights.
    """

    def __init__(
        self,
        dataset: Dataset,
        cases: Cases,
        *,
        log: Log | None = None,
        population: "Computer | None" = None,
        standards: dict[Expression, Standard] | None = None,
        counts: str | None = None,
    ) -> None:
        self.dataset = dataset
        self.inputs = Inputs(dataset, cases, log or Log())
        self.standards: dict[Expression, Standard] = population.standards if population else dict(standards or {})
        self.computations: dict[str, Computation] = {}
        self._population = population
        self._counts_name = counts
        self._has_no_totals = False
        self._failed = set(dataset.definitions.faulty)

    @property
    def lacks_rows_that_count(self) -> bool:
        """Whether z and its kin rest on rows besides its own."""
        if self._population is None:
            return False
        counts = self._population._counts
        return counts is None or bool(counts[~self._are_among(self._population)].any())

    def _are_among(self, population: "Computer") -> np.ndarray:
        """Which of the population's cases are its own."""
        return np.isin(population.inputs.cases.rows, self.inputs.cases.rows, kind="table")

    def within(self, cases: Cases) -> "Computer":
        """For some of its cases."""
        if len(cases) == len(self.inputs.cases):
            return self
        return Computer(self.dataset, cases, log=self.inputs.log, population=self._population or self)

    def make(self, names: Iterable[str]) -> None:
        """A variable whose problem has been raised before fails again with none."""
        names = list(names)
        definitions = self.dataset.definitions
        problems = Problems()
        for name in definitions.steps_to(names):
            if name in self.inputs.made or name in self._failed:
                continue
            self._failed.add(name)
            if self._failed.isdisjoint(definitions.inputs_of(name)):
                with self._gathering(problems, name), np.errstate(all="ignore"):
                    self.inputs.made[name] = self._scale(name) if name in definitions.scales else self._computed(name)
                    self._failed.remove(name)
        if not self._failed.isdisjoint(names):
            raise StudyError(*problems.found)

    def items_of(self, scale: str) -> dict[Item, Answers]:
        key = self.dataset.definitions.scales[scale]
        problems = Problems()
        items = {}
        for item in key.items:
            with problems.gather("scales", item.owner, "items"):
                self.make([item.name])
                items[item] = self.inputs.answers(item.name, item)
        if not items or len(items) < len(key.items):
            raise StudyError(*problems.found)
        if self.dataset.catalogue.table.reading.is_guarded and not self.dataset.is_second_file:
            refuse_branches(scale, key, list(items.values()))
        return items

    def _gathering(self, problems: Problems, name: str) -> AbstractContextManager[None]:
        """An expression within a rule has no place of its own."""
        study = self.dataset.catalogue.study
        if name in study.compute:
            return problems.gather("compute", name, context=context_of(name))
        return problems.gather("scales", name) if name in study.scales else problems.gather()

    def _scale(self, name: str) -> RawColumn:
        key = self.dataset.definitions.scales[name]
        scores = scale_scores(self.items_of(name), key)
        tree = as_expression(key)
        self.computations[name] = Computation(tree, public=tree, standards={}, reads_words=False, withheld=())
        return _as_made(RawColumn(name, scores))

    def _computed(self, name: str) -> RawColumn:
        tree = self.dataset.definitions.expressions[name]
        evaluation = Evaluation(self.inputs, self._across_rows, Found())
        column = evaluation.given(tree, evaluation.everyone)
        self.computations[name] = Computation(
            expression=tree,
            public=evaluation.found.public(tree),
            standards={node: self.standards[node] for node in walk(tree) if node in self.standards},
            reads_words=evaluation.found.reads_words,
            withheld=tuple(sorted(set().union(*evaluation.found.withheld.values()))),
            unmatched=tuple(sorted(evaluation.found.unmatched)),
            is_constant=_is_constant(column),
        )
        return _as_made(replace(column, name=name))

    def _across_rows(self, evaluation: Evaluation, call: Call, needed: np.ndarray) -> np.ndarray:
        argument = call.arguments[0]
        population = self._population or self
        population._refuse_totals()
        if call.function == "group_mean":
            assert isinstance(call.arguments[1], Name)
            over_all = population._evaluation_of(call, evaluation.found)
            values = over_all.in_every_case(argument, over_all.everyone)
            groups = over_all.groups(call.arguments[1].name)
            if population._counts is None:
                _refuse_groups_of_one(call, groups)
            means = arithmetic.group_means(values, groups, population._counts)
            return means if population is self else means[self._are_among(population)]
        if call not in self.standards and population is not self:
            over_all = population._evaluation_of(call, evaluation.found)
            over_all.numbers(call, over_all.everyone)  # which settles its standard
        if call in self.standards:
            values = evaluation.numbers(argument, needed)
        else:
            values = evaluation.in_every_case(argument, evaluation.everyone)
            self.standards[call] = _standard(call, values, self._counts)
        standard = self.standards[call]
        return (values - standard.center) / standard.spread if call.function == "z" else np.array(standard.center)

    def _refuse_totals(self) -> None:
        """Such a row would sway a mean, even if a later rule excludes it."""
        catalogue = self.dataset.catalogue
        if catalogue.table.reading.is_guarded and not (self._has_no_totals or self.dataset.is_second_file):
            refuse_labelled_totals(catalogue.table, self.inputs.cases, catalogue.study.data.real_rows, None)
            self._has_no_totals = True

    def _evaluation_of(self, call: Call, found: Found) -> Evaluation:
        self.make(names_in(call))
        return Evaluation(self.inputs, self._across_rows, found)

    @cached_property
    def _counts(self) -> np.ndarray | None:
        if self._counts_name is None:
            return None
        uncounted = Computer(self.dataset, self.inputs.cases)  # in case the counts are themselves computed
        uncounted.make([self._counts_name])
        return np.nan_to_num(uncounted.inputs.numbers(self._counts_name)).clip(0).round().astype(np.int64)


def standards_of(computations: Mapping[str, Computation]) -> dict[Expression, Standard]:
    return {call: standard for made in computations.values() for call, standard in made.standards.items()}


def _is_constant(column: RawColumn) -> bool:
    numbers = column.numbers
    if numbers is None or column.texts is not None or not len(numbers):
        return False
    return bool(np.fmin.reduce(numbers) == np.fmax.reduce(numbers))


def _as_made(column: RawColumn) -> RawColumn:
    """Adding zero turns the negative zero of -x into a plain one."""
    numbers = None if column.numbers is None else arithmetic.settled(column.numbers) + 0.0
    return replace(column, numbers=numbers, metadata=replace(column.metadata, is_clean=True))


def _refuse_groups_of_one(call: Call, groups: np.ndarray) -> None:
    sizes = np.bincount(groups[groups >= 0])
    if sizes.sum() > 1 and sizes.max() == 1:
        raise refusal(
            f"{as_text(call)} would be each row's own value, as no two of the rows that are left share a group. If "
            "rows that a rule excludes should count, move that rule to the model's own exclude."
        )


def _standard(call: Call, values: np.ndarray, counts: np.ndarray | None) -> Standard:
    is_counted = ~np.isnan(values) if counts is None else ~np.isnan(values) & (counts > 0)
    values = values[is_counted]
    counts = None if counts is None else counts[is_counted]
    subject = as_text(call.arguments[0])
    if not len(values):
        raise refusal(f"{as_text(call)} has no value, as {subject} is missing in every row that is left.")
    if call.function == "grand_median":
        return Standard(float(moments.quantiles(values, counts, [0.5])[0]), spread=1, rows=len(values))
    mean = moments.mean(values, counts)
    spread = 1 if call.function == "grand_mean" else moments.spread(values, counts)
    if not np.isfinite(mean) or np.isinf(spread):
        raise refusal(f"{as_text(call)} has no value, as the numbers are too large. Divide them by a constant first.")
    if call.function == "z" and not spread > _NO_SPREAD * abs(mean):
        raise refusal(f"{as_text(call)} has no value, as {subject} is the same in every row that is left.")
    return Standard(mean, spread, rows=len(values))
