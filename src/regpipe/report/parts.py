"""What each model hands to the write-up. It holds no statistics classes, so a new title loads none."""

from dataclasses import dataclass
from typing import ClassVar

from regpipe.data.records import Changes, Reading
from regpipe.report.document import Block, Table


@dataclass(frozen=True)
class Overview:
    FIGURES: ClassVar = ("n", "df1", "df2", "r2", "adj_r2", "f", "p", "aic", "predicted_r2")

    model: str
    outcome: str
    comparable: tuple[str, bool, int]  # equal for models of one outcome in one sample
    figures: dict[str, float]
    failed: list[str]


@dataclass(frozen=True)
class FitParts:
    overview: Overview
    summary: list[Block]
    results: list[Block]
    diagnostics: list[Block]
    appendix: list[Block]
    console: list[Block]


@dataclass(frozen=True)
class Section:
    name: str
    method: list[Block]
    descriptives: list[Block]
    appendix: list[Block]
    fits: list[FitParts]
    reading: Reading
    changes: dict[str, Changes]

    @property
    def blocks(self) -> list[Block]:
        parts = [part for fit in self.fits for part in (fit.summary, fit.results, fit.diagnostics, fit.appendix)]
        return [block for part in (self.method, self.descriptives, self.appendix, *parts) for block in part]

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]
