"""What the clean stage hands on."""

from dataclasses import dataclass, field, replace

import numpy as np

from regpipe.data.records import Changes, Exclusion, Item, Measure, Reading, Recipe
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Answers, Variable
from regpipe.study.schema import WeightKind


@dataclass
class Cleaned:
    """The rows that no rule excludes. They may still have gaps."""

    recipe: Recipe
    reading: Reading
    read: int
    cases: Cases
    exclusions: list[Exclusion]
    weight_kind: WeightKind | None
    variables: dict[str, Variable] = field(default_factory=dict)
    items: dict[Item, Answers] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    changes: dict[str, Changes] = field(default_factory=dict)
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None  # numbered by first appearance; -1 is missing
    order: np.ndarray | None = None
    counted_cases: int | None = None  # under frequency weights; a group keeps the whole file's

    def take(self, rows: np.ndarray) -> "Cleaned":
        """Some of the rows, as if the file had held no others."""
        weights, clusters, order = (None if v is None else v[rows] for v in (self.weights, self.clusters, self.order))
        return replace(
            self,
            read=len(rows),
            cases=self.cases.take(rows),
            exclusions=[],
            variables={name: variable.take(rows) for name, variable in self.variables.items()},
            items={item: answers.take(rows) for item, answers in self.items.items()},
            weights=weights,
            clusters=clusters,
            order=order,
        )
