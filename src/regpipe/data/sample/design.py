"""How the cases were drawn: their weights, their clusters and their order."""

from dataclasses import dataclass

import numpy as np

from regpipe.study.schema import WeightKind


@dataclass(frozen=True)
class Design:
    """Frequency weights are repeated rows or, where those would be many, `weights` of an integer type."""

    weight_kind: WeightKind | None = None
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None  # from 0, without gaps
    order: np.ndarray | None = None

    @property
    def counts(self) -> np.ndarray | None:
        return self.weights if self.weight_kind == "frequency" else None

    @property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else int(self.clusters.max(initial=-1)) + 1

    def take(self, chosen: np.ndarray) -> "Design":
        return Design(
            self.weight_kind,
            None if self.weights is None else self.weights[chosen],
            None if self.clusters is None else _by_first_appearance(self.clusters[chosen]),
            None if self.order is None else self.order[chosen],
        )


def _by_first_appearance(clusters: np.ndarray) -> np.ndarray:
    """So that their names play no part in a resample."""
    _, first, codes = np.unique(clusters, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]
