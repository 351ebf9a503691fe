"""The cases that a model analyses: scored, and complete on everything it uses."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regpipe.data.sample.cases import Cases
from regpipe.data.sample.design import Design
from regpipe.data.sample.variables import Categorical, Numeric, Variable


@dataclass(frozen=True)
class Sample:
    cases: Cases
    variables: dict[str, Variable]
    design: Design = field(default_factory=Design)

    def __len__(self) -> int:
        return len(self.cases)

    @property
    def size(self) -> int:
        """The cases, of which a row may count several."""
        return len(self) if self.design.counts is None else int(self.design.counts.sum())

    @cached_property
    def people(self) -> int | None:
        """Their number, if some have several rows. Rows that count cases are not people."""
        return None if self.design.weight_kind == "frequency" else self.cases.people()

    def numbers(self, name: str) -> np.ndarray:
        variable = self.variables[name]
        assert isinstance(variable, Numeric)
        return variable.values

    def categorical(self, name: str) -> Categorical | None:
        variable = self.variables[name]
        return variable if isinstance(variable, Categorical) else None

    def values_of(self, case: int) -> dict[str, float | str]:
        return {name: variable.value_of(case) for name, variable in self.variables.items()}

    def take(self, chosen: np.ndarray) -> "Sample":
        """Keeps the levels, so that a design keeps its columns."""
        variables = {name: variable.take(chosen) for name, variable in self.variables.items()}
        return Sample(self.cases.take(chosen), variables, self.design.take(chosen))

    def without_empty_levels(self) -> "Sample":
        variables = {
            name: variable.without_empty_levels() if isinstance(variable, Categorical) else variable
            for name, variable in self.variables.items()
        }
        return replace(self, variables=variables)
