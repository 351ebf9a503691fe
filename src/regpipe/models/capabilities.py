"""What a fit may offer beyond its estimates, each in whatever way is quickest for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.inference.estimates import Estimates
from regpipe.models.estimator import Fitted
from regpipe.study.features import Support
from regpipe.study.terms import Term

if TYPE_CHECKING:
    from regpipe.models.fit import Change, Fit


@dataclass(frozen=True)
class Reporting:
    """What a summary needs besides the fit."""

    alpha: float
    beta_scales: np.ndarray
    support: Support


@runtime_checkable
class Summarises(Protocol):
    def summary(self, terms: Sequence[Term], reporting: Reporting) -> "Fit":
        """Of the model with these terms."""

    def full_summary(self, reporting: Reporting) -> "Fit":
        """Of all terms, with the interval of R²."""

    def change(self, smaller: Sequence[Term], larger: Sequence[Term]) -> "Change": ...


@runtime_checkable
class PredictsCases(Protocol):
    def error_variance(self) -> float:
        """Of one case of average weight about its fitted value."""

    def largest_leverage(self) -> float:
        """The most that the unit root makes of any analysed case's row, squared."""


@dataclass(frozen=True)
class GroupedEstimates:
    """Of one model in which each group has coefficients of its own, group after group. None where a level is lost."""

    plain: Estimates
    sturdy: Estimates | None  # by HC3, or its clustered form
    refitted: Estimates | None  # without some cases


@runtime_checkable
class FitsGroups(Protocol):
    def by_group(self, groups: Sequence[tuple[Fitted, np.ndarray]], removed: list[int]) -> GroupedEstimates:
        """Takes each group's fit with its rows in this sample, and the rows that the refit goes without."""


class Resampler(Protocol):
    """A row of statistics holds each b, each slope's beta, R², and each block's gain in R². A lost one has NaN."""

    def observed(self) -> np.ndarray:
        """The row of the sample itself."""

    def draw(self, resamples: int, rng: np.random.Generator) -> np.ndarray:
        """A row for each resample of cases, or of whole clusters."""

    def leave_one_out(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches of rows without each case or cluster, and the number of ways to leave that one out."""


@dataclass(frozen=True)
class Folds:
    """A row that counts several cases may be split into pieces, one for each fold that they go to."""

    fold_of: np.ndarray  # of each row, or of each piece
    rows: np.ndarray | None = None  # of each piece
    counts: np.ndarray | None = None


@dataclass(frozen=True)
class HeldOut:
    """An entry for each row or piece, predicted without its fold."""

    observed: np.ndarray
    errors: np.ndarray  # NaN throughout a fold without which there is no fit
    weights: np.ndarray | None
    lost_folds: int


@runtime_checkable
class Resamples(Protocol):
    def resampler(self, sample: Sample) -> Resampler: ...

    def held_out(self, folds: Folds) -> HeldOut: ...
