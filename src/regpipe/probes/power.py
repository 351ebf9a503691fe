"""What a sample can detect, and what a stated effect needs."""

from dataclasses import dataclass

POWER = 0.80


@dataclass(frozen=True)
class Power:
    power: float
    smallest_r2: float
    smallest_delta_r2: float  # of one predictor, given the variance that the model leaves
    smallest_block_delta_r2: dict[str, float]
    f2: float | None
    n_needed: int | None  # for the test of R²
    n_needed_for_slope: int | None
