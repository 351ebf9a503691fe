"""Pages with a gap for each figure, so that they can be laid out while the figures are drawn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Gap:
    """In points, from the page's lower left."""

    page: int
    left: float
    bottom: float
    width: float
    height: float


@dataclass(frozen=True)
class PagesWithGaps:
    pdf: bytes
    gaps: dict[str, Gap]  # by the figure's key
