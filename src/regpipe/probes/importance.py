"""LMG shares of R²: what each term adds, averaged over the orders in which the terms could enter."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Importance:
    lmg: float
    alone: float  # the R² of the term by itself
