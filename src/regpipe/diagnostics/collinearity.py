"""Condition indices, and the inflation that remains without products and powers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Collinearity:
    condition_indices: list[float]
    variance_proportions: dict[str, list[float]]  # of each coefficient, by dimension
    additive_vif: dict[str, float]  # per df, among the terms that are no product or power
