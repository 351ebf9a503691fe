"""The covariance of some coefficients, which also says what a test of each contrast can rest on."""

from dataclasses import dataclass

import numpy as np

from regpipe.inference.few_clusters import CORRECTION, FewClusters
from regpipe.inference.records import Correctable, Reason
from regpipe.numerics.matrices import triangle


@dataclass(frozen=True)
class Footing(Correctable):
    """The covariance and df that hold for some contrasts, or the reason why they have no test."""

    root: np.ndarray
    df: float
    f_scale: float = 1
    correction: str | None = None
    reason: Reason | None = None


@dataclass(frozen=True)
class Covariance:
    """One that holds alike for every contrast. Each method takes the df of the estimates as a whole."""

    root: np.ndarray  # root @ root.T is the covariance; tests on the root keep their digits in ill-conditioned designs

    def for_test(self, contrasts: np.ndarray, df: float) -> Footing:
        """For contrasts that are tested together."""
        return Footing(self.root, df, reason=None if self.root.any() else Reason.PERFECT_FIT)

    def for_estimate(self, contrast: np.ndarray, df: float) -> Footing:
        return self.for_test(contrast[None], df)

    def for_rows(self, rows: np.ndarray, df: float) -> tuple[Footing, np.ndarray]:
        """One footing for many fitted values, and which of them have no variance that can be known."""
        return Footing(self.root, df), np.zeros(len(rows), bool)


@dataclass(frozen=True)
class RobustCovariance(Covariance):
    """One that is read off the residuals of cases or clusters, and so knows only what those can show."""

    model_root: np.ndarray  # of the covariance that the model implies, against which a collapse of this one is seen
    pinned: np.ndarray  # orthonormal directions, as model_root maps contrasts, that a case of leverage 1 determines
    few_clusters: FewClusters | None = None
    is_jackknife: bool = False  # its root needs no correcting for few clusters, though its df do

    def for_test(self, contrasts: np.ndarray, df: float) -> Footing:
        footing = self._footing(contrasts, df)
        if footing.reason:
            return footing
        # The robust spread of these contrasts, in units of the spread that the model implies.
        implied = triangle((contrasts @ self.model_root).T)
        relative = np.linalg.svdvals(np.linalg.solve(implied.T, contrasts @ footing.root))
        if len(relative) < len(contrasts) or relative[-1] < 1e-6:
            return Footing(self.root, df, reason=Reason.TOO_FEW_CLUSTERS)
        return footing

    def for_estimate(self, contrast: np.ndarray, df: float) -> Footing:
        footing = self._footing(contrast[None], df)
        if footing.reason:
            return footing
        if np.linalg.norm(contrast @ footing.root) < 1e-7 * np.linalg.norm(contrast @ self.model_root):
            return Footing(self.root, df, reason=Reason.UNDEFINED)
        return footing

    def for_rows(self, rows: np.ndarray, df: float) -> tuple[Footing, np.ndarray]:
        """With few clusters, the df are those of the weakest coefficient."""
        unknown = self._is_pinned(rows)
        if self.few_clusters is None:
            return Footing(self.root, df), unknown
        coefficients = [self.for_estimate(contrast, df) for contrast in np.eye(len(self.root))]
        if not any(footing.rests_on_few_clusters for footing in coefficients):
            return Footing(self.root, df), unknown
        is_withheld = [footing.reason is not None for footing in coefficients]
        least_df = min(footing.df for footing in coefficients)
        return Footing(self.few_clusters.root, least_df), unknown | rows[:, is_withheld].any(axis=1)

    def _footing(self, contrasts: np.ndarray, df: float) -> Footing:
        if self._is_pinned(contrasts).any():
            return Footing(self.root, df, reason=Reason.LEVERAGE_ONE)
        if self.few_clusters is None or not contrasts.any():
            return Footing(self.root, df)
        correction = self.few_clusters.correction(contrasts)
        if correction is None:
            return Footing(self.root, df)
        if not correction.is_usable:
            return Footing(self.root, df, reason=Reason.RESTS_ON_FEW_CLUSTERS)
        root = self.root if self.is_jackknife else self.few_clusters.root
        return Footing(root, correction.df, f_scale=correction.scale, correction=CORRECTION)

    def _is_pinned(self, contrasts: np.ndarray) -> np.ndarray:
        """Whether each contrast rests on a case of leverage 1, whose error variance no residual shows."""
        if not len(self.pinned):
            return np.zeros(len(contrasts), bool)
        mapped = contrasts @ self.model_root
        lengths = np.linalg.norm(mapped, axis=1)[:, None]
        return (np.abs(mapped @ self.pinned.T) > 1e-7 * lengths).any(axis=1)
