"""Cleaned variables and items."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Numeric:
    values: np.ndarray

    @property
    def missing(self) -> np.ndarray:
        return np.isnan(self.values)

    def value_of(self, case: int) -> float:
        return float(self.values[case])

    def take(self, rows: np.ndarray) -> "Numeric":
        return Numeric(self.values.take(rows))


@dataclass(frozen=True)
class Answers:
    """To one item. A survey has many items with few values each, so each answer is a small code."""

    codes: np.ndarray
    numbers: np.ndarray

    @property
    def values(self) -> np.ndarray:
        return self.numbers.take(self.codes)

    def take(self, rows: np.ndarray) -> "Answers":
        return Answers(self.codes.take(rows), self.numbers)


@dataclass(frozen=True)
class Categorical:
    codes: np.ndarray  # positions in `levels`; -1 is missing
    levels: tuple[str, ...]
    stated_reference: str | None = None
    coding: str = "indicator"

    @property
    def missing(self) -> np.ndarray:
        return self.codes < 0

    @property
    def reference(self) -> str:
        return self.stated_reference if self.stated_reference in self.levels else self.levels[0]

    def value_of(self, case: int) -> str:
        return self.levels[self.codes[case]]

    def take(self, rows: np.ndarray) -> "Categorical":
        return replace(self, codes=self.codes[rows])

    def on_levels(self, levels: tuple[str, ...]) -> "Categorical":
        """A level that is not among those given becomes missing."""
        places = [levels.index(level) if level in levels else -1 for level in self.levels]
        moved = np.array([*places, -1], np.int16)  # a code of -1 takes the last, and so stays missing
        return replace(self, codes=moved[self.codes], levels=levels)

    def without_empty_levels(self) -> "Categorical":
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]
        return self.on_levels(tuple(level for level, count in zip(self.levels, counts, strict=True) if count))


Variable = Numeric | Categorical
