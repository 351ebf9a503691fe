"""What each model hands to the write-up. It holds no statistics classes, so a new title loads none."""

from dataclasses import dataclass

from regpipe.data.records import Changes, Reading
from regpipe.report.document import Block, Table


@dataclass(frozen=True)
class Overview:
    model: str
    outcome: str
    comparable: tuple[str, bool, int]  # equal for models of one outcome in one sample
    n: int
    r2: float
    adj_r2: float
    predicted_r2: float
    aic: float
    f: float
    df1: int
    df2: float
    p: float
    failed: list[str]  # the checks that need attention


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
    participants: list[Block]  # the stretch of `method` that describes them
    sample_key: int  # equal for models that analyse the same cases with the same weights

    @property
    def blocks(self) -> list[Block]:
        blocks = self.method + self.descriptives + self.appendix
        for fit in self.fits:
            blocks += fit.summary + fit.results + fit.diagnostics + fit.appendix
        return blocks

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]
