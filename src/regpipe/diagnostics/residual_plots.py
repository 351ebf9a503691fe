"""The data behind the plots that go with the tests of assumptions."""

from dataclasses import dataclass

import numpy as np

from regpipe.numerics.clouds import Box, Cloud

MOST_PANELS = 36
MOST_CLUSTERS = 40


@dataclass(frozen=True)
class ResidualPlots:
    against_fitted: Cloud
    observed: Cloud
    spread: Cloud
    against_parts: dict[str, Cloud | list[Box]]
    partial: dict[str, Cloud]
    quantiles: Cloud
    histogram: tuple[np.ndarray, np.ndarray]
    in_order: Cloud | None
    by_cluster: list[Box]
