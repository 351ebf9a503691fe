"""The identity of cases: their position among the data rows, and their ID where the study names one."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Cases:
    rows: np.ndarray  # positions in the file's data, from 0
    ids: "pa.Array | None" = None  # of every row of the file
    repeated: frozenset[str] = frozenset()
    persons: np.ndarray | None = None  # a number for the ID of every row of the file, where some are repeated

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: np.ndarray) -> "Cases":
        return replace(self, rows=self.rows[chosen])

    def people(self) -> int | None:
        """Their number, if some have several rows."""
        if self.persons is None:
            return None
        count = int(np.count_nonzero(np.bincount(self.persons[self.rows])))
        return count if count < len(self) else None

    def row(self, case: int) -> int:
        return int(self.rows[case]) + 1

    def name(self, case: int) -> str:
        if self.ids is None:
            return str(self.row(case))
        identifier = self._identifier(case)
        if not identifier:
            return f"row {self.row(case)}"
        return f"{identifier} (row {self.row(case)})" if identifier in self.repeated else identifier

    def mention(self, case: int) -> str:
        """For messages."""
        identifier = self._identifier(case)
        row = f"data row {self.row(case)}"
        return f"case {identifier} ({row})" if identifier else row

    def _identifier(self, case: int) -> str | None:
        return None if self.ids is None else self.ids[int(self.rows[case])].as_py()
