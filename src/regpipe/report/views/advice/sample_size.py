"""What to do about too few cases."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.verdicts.sample import LEAST_PER_PREDICTOR


@dataclass(frozen=True)
class View:
    minimum: int  # cases per predictor
    is_reduced: bool  # whether the sample is worth fewer independent cases than it has


def build(context: FitContext) -> View:
    return View(LEAST_PER_PREDICTOR, is_reduced=context.results.sample_size.effective < context.fit.n)
