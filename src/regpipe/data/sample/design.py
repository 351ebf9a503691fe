"""How the cases were drawn. Each column of it has its entry in `data/roles.py`."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from regpipe.study.schema import WeightKind

# Marks a field of group codes, with -1 for a gap. `take` numbers them again from 0, and skips no number.
_GROUPS = {"groups": True}


@dataclass(frozen=True)
class Design:
    """Frequency weights are repeated rows or, where those would be many, `weights` of an integer type."""

    weight_kind: WeightKind | None = None
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = field(default=None, metadata=_GROUPS)
    order: np.ndarray | None = None

    @property
    def counts(self) -> np.ndarray | None:
        return self.weights if self.weight_kind == "frequency" else None

    @property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else int(self.clusters.max(initial=-1)) + 1

    def gaps(self, name: str) -> np.ndarray:
        """The rows that have no value in one of the fields."""
        values = getattr(self, name)
        return np.isnan(values) if np.issubdtype(values.dtype, np.floating) else values < 0

    def take(self, chosen: np.ndarray) -> "Design":
        taken: dict[str, Any] = {}
        for column in fields(self):
            values = getattr(self, column.name)
            if isinstance(values, np.ndarray):
                values = values[chosen]
                taken[column.name] = _by_first_appearance(values) if column.metadata == _GROUPS else values
        return replace(self, **taken)


def _by_first_appearance(groups: np.ndarray) -> np.ndarray:
    """So that their names play no part in a resample."""
    distinct, first_rows, codes = np.unique(groups, return_index=True, return_inverse=True)
    is_group = distinct >= 0
    numbers = np.full(len(distinct), -1)
    numbers[is_group] = np.argsort(np.argsort(first_rows[is_group]))
    return numbers[codes]
