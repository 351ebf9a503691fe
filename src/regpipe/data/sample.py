"""The cases that a model analyses: scored, and complete on everything it uses."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regpipe.data.cases import Cases
from regpipe.data.variables import Categorical, Numeric, Variable
from regpipe.study.schema import WeightKind


@dataclass(frozen=True)
class Sample:
    """Frequency weights are repeated rows here or, where those would be many, `weights` of an integer type."""

    cases: Cases
    variables: dict[str, Variable]
    weight_kind: WeightKind | None = None
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None  # from 0, without gaps
    order: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.cases)

    @property
    def counts(self) -> np.ndarray | None:
        return self.weights if self.weight_kind == "frequency" else None

    @property
    def size(self) -> int:
        """The cases, of which a row may count several."""
        return len(self) if self.counts is None else int(self.counts.sum())

    @cached_property
    def people(self) -> int | None:
        """Their number, if some have several rows. Rows that count cases are not people."""
        return None if self.weight_kind == "frequency" else self.cases.people()

    @property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else int(self.clusters.max(initial=-1)) + 1

    def numbers(self, name: str) -> np.ndarray:
        variable = self.variables[name]
        assert isinstance(variable, Numeric)
        return variable.values

    def categorical(self, name: str) -> Categorical | None:
        variable = self.variables[name]
        return variable if isinstance(variable, Categorical) else None

    def values_of(self, case: int) -> dict[str, float | str]:
        return {
            name: own.levels[own.codes[case]] if isinstance(own, Categorical) else float(own.values[case])
            for name, own in self.variables.items()
        }

    def take(self, chosen: np.ndarray) -> "Sample":
        """Keeps the levels, so that a design keeps its columns."""
        clusters = None
        if self.clusters is not None:  # numbered by first appearance, so that their names play no part in a resample
            _, first, codes = np.unique(self.clusters[chosen], return_index=True, return_inverse=True)
            clusters = np.argsort(np.argsort(first))[codes]
        return Sample(
            self.cases.take(chosen),
            {name: variable.take(chosen) for name, variable in self.variables.items()},
            self.weight_kind,
            None if self.weights is None else self.weights[chosen],
            clusters,
            None if self.order is None else self.order[chosen],
        )

    def without_empty_levels(self) -> "Sample":
        variables = {
            name: variable.without_empty_levels() if isinstance(variable, Categorical) else variable
            for name, variable in self.variables.items()
        }
        return replace(self, variables=variables)
