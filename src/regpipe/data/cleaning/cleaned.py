"""What the clean stage hands on."""

from dataclasses import dataclass, field, replace

import numpy as np

from regpipe.data.cleaning.computing.definitions import Definitions
from regpipe.data.cleaning.exclusion import Applied
from regpipe.data.records import Changes, Computation, Exclusion, Item, Measure, Reading, Recipe
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.design import Design
from regpipe.data.sample.variables import Answers, Variable


def _no_rows() -> np.ndarray:
    return np.empty(0, int)


@dataclass
class Cleaned:
    """The rows that no rule excludes. They may still have gaps."""

    recipe: Recipe
    reading: Reading
    read: int
    cases: Cases
    applied: list[Applied]  # the rules, each with the rows that it removed
    design: Design
    definitions: Definitions
    weightless: np.ndarray = field(default_factory=_no_rows)  # the rows that then went for a weight of zero
    variables: dict[str, Variable] = field(default_factory=dict)
    items: dict[Item, Answers] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    changes: dict[str, Changes] = field(default_factory=dict)
    computations: dict[str, Computation] = field(default_factory=dict)  # of the recipe's computed variables
    counted_cases: int = 0  # under frequency weights; a group keeps the whole file's

    @property
    def exclusions(self) -> list[Exclusion]:
        exclusions = [rule.record for rule in self.applied]
        if len(self.weightless):
            exclusions.append(Exclusion(reason="", rule=None, count=len(self.weightless)))
        return exclusions

    @property
    def computed_for_rules(self) -> dict[str, Computation]:
        """The computed variables and scales that nothing but the rules needs."""
        needed = {name: made for rule in self.applied for name, made in rule.computations.items()}
        named = {*self.definitions.named, *self.definitions.scales} - {*self.computations, *self.recipe.scales}
        return {name: made for name, made in needed.items() if name in named}

    @property
    def rows_left_by_rules(self) -> np.ndarray:
        """Those of the cases, and then the weightless ones."""
        return np.concatenate([self.cases.rows, self.weightless])

    def take(self, rows: np.ndarray) -> "Cleaned":
        """Some of the rows, as if the file had held no others."""
        return replace(
            self,
            read=len(rows),
            cases=self.cases.take(rows),
            applied=[],
            design=self.design.take(rows),
            weightless=_no_rows(),
            variables={name: variable.take(rows) for name, variable in self.variables.items()},
            items={item: answers.take(rows) for item, answers in self.items.items()},
        )
