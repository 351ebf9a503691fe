"""Which computed variables an archive of cleaned data computes again, and which it holds ready-made.

A model's variable is computed again wherever plain numbers will do. Where that would publish dates, words, IDs or the
rows that a model excludes, the archive holds the result in their place, and says how it was made. So it does for
whatever only describes the participants, such as a band of incomes.
"""

from functools import cached_property

import numpy as np

from regpipe.archive.uses import Use
from regpipe.data import arrays
from regpipe.data.cleaning.computing.choices import merged
from regpipe.data.cleaning.public_rules import names_people
from regpipe.data.records import Computation
from regpipe.data.roles import with_roles
from regpipe.data.table import RawColumn
from regpipe.study.expressions.functions import ACROSS_ROWS
from regpipe.study.expressions.text import as_text, backticked
from regpipe.study.expressions.tree import Call, Check, Expression, functions_in, names_in, walk, without_spans


class Formulas:
    def __init__(self, uses: list[Use]) -> None:
        self._uses = uses
        self._dataset = uses[0].computer.dataset
        self._catalogue = uses[0].catalogue
        self._definitions = self._dataset.definitions
        self._computations: dict[str, Computation] = {}
        for use in reversed(uses):
            self._computations |= use.cleaned.computations
        self._used_scales = {name for use in uses for name in use.cleaned.recipe.scales}
        self._named = {name for use in uses for name in use.cleaned.recipe.columns}
        modelled = (
            name for use in uses for name in (*use.cleaned.recipe.variables, *use.cleaned.recipe.design.values())
        )
        self._can_be_redone: set[str] = set()
        for name in self._definitions.steps_to(modelled):
            if name in self._computations and self._takes_only_numbers(name):
                self._can_be_redone.add(name)

    @cached_property
    def redone(self) -> dict[str, str]:
        """The archive's own `compute`."""
        redone = self._published & self._can_be_redone
        names = [name for name in self._catalogue.study.compute if name in redone]
        return {name: as_text(without_spans(self._computations[name].expression)) for name in names}

    def inputs_in(self, use: Use) -> list[str]:
        """The columns, ready-made ones among them, that the archive's expressions read in one use of a file."""
        redone = [name for name in self._reached(use) if name in self.redone]
        inputs = dict.fromkeys(source for name in redone for source in self._definitions.inputs_of(name))
        return [name for name in inputs if name not in self.redone and name not in self._used_scales]

    def account_of(self, name: str) -> dict[str, str | list[str]]:
        """The keys that say how a ready-made variable was made. There are none for any other column."""
        if name not in self._computations:
            return {}
        steps = self._definitions.steps_to([name])
        lost = [step for step in reversed(steps[:-1]) if step in self._computations and step not in self._published]
        parts = [f"{backticked(step)} = {as_text(self._computations[step].public)}" for step in lost]
        text = as_text(self._computations[name].public)
        keys: dict[str, str | list[str]] = {"computed_as": f"{text}, where {' and '.join(parts)}" if parts else text}
        if scales := [step for step in steps if step in self._definitions.scales]:
            keys["from_scales"] = scales
        return keys

    def values_of(self, name: str, path: str) -> RawColumn | None:
        """Of a ready-made variable, on every row of a file. None for a column that the file has."""
        versions = []
        for use in self._uses:
            if use.path == path and name in use.cleaned.computations:
                versions.append(_on_every_row(use, name))
        if not versions:
            return None
        column = versions[0]
        for other in versions[1:]:
            column = merged([(column.filled, column), (~column.filled, other)])
        return RawColumn(name, column.numbers, column.texts, versions[0].metadata)

    @cached_property
    def _published(self) -> set[str]:
        return {name for use in self._uses for name in self._reached(use)}

    def _reached(self, use: Use) -> list[str]:
        """What a model names, and the inputs of those that are computed again."""
        reached = use.cleaned.recipe.columns
        for name in reached:  # grows as inputs are found
            if name in self._can_be_redone:
                reached += [source for source in self._definitions.inputs_of(name) if source not in reached]
        return reached

    def _takes_only_numbers(self, name: str) -> bool:
        computation = self._computations[name]
        expression = computation.expression
        if computation.reads_words or computation.withheld or _asks_only_if_answered(expression):
            return False
        if any(map(self._is_held_back, names_in(expression))):
            return False
        is_across_rows = not functions_in(expression).isdisjoint(ACROSS_ROWS)
        return not any(self._needs_it_ready_made(use, name, is_across_rows) for use in self._uses)

    def _is_held_back(self, name: str) -> bool:
        """An input that names people, or is cleaned by a scale that the archive lacks, or is a ready-made step."""
        if name in self._computations and name not in self._can_be_redone | self._named:
            return True
        item = self._dataset.item_named(name)
        return names_people(self._catalogue, name) or bool(item and item.owner not in self._used_scales)

    def _needs_it_ready_made(self, use: Use, name: str, is_across_rows: bool) -> bool:
        cleaned = use.cleaned
        if name not in cleaned.computations:
            return use.catalogue.has_column(name)  # a second file gives it
        scales = [self._catalogue.study.scales[item.owner] for item in cleaned.items if item.name == name]
        is_cleaned_as_an_item = any(scale.recode or scale.missing_codes for scale in scales)
        roles = [role for role, column in with_roles(cleaned.recipe.design) if column == name]
        is_design = any(role.stand_in or len(cleaned.weightless) for role in roles)
        return is_cleaned_as_an_item or is_design or (is_across_rows and use.computer.lacks_rows_that_count)


def _asks_only_if_answered(expression: Expression) -> bool:
    """Of some column, whose values then play no part."""
    for node in walk(expression):
        if isinstance(node, Check) and node.asks_if_missing:
            return True
        if isinstance(node, Call) and node.function == "count_missing":
            return True
    return False


def _on_every_row(use: Use, name: str) -> RawColumn:
    """A weight is computed before its zeros exclude their rows."""
    computer = use.weighing if name == use.cleaned.recipe.weight else use.computer
    column = computer.inputs.made[name]
    is_case = np.zeros(use.catalogue.table.rows, bool)
    is_case[computer.inputs.cases.rows] = True
    numbers = np.full(len(is_case), np.nan)
    if column.numbers is not None:
        numbers[is_case] = column.numbers
    texts = None if column.texts is None else arrays.spread(column.texts, is_case)
    return RawColumn(column.name, numbers, texts, column.metadata)
