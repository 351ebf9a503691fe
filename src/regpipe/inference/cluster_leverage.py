"""What the design alone says of clustered standard errors: how far they fall short, and on how many df they rest."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regpipe.numerics.matrices import rows_by_group, squared_lengths

_HEAVIEST = 200  # clusters that are followed one by one; the rest are each too light to matter
_NEGLIGIBLE = 0.01  # the leverage of a cluster
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class VarianceEstimate:
    """The behaviour of a clustered variance, if errors were independent and alike."""

    shares: np.ndarray  # its mean over the true variance, along each principal direction
    df: float  # Satterthwaite's; for several contrasts, those of the Wishart with the same total variance


@dataclass(frozen=True)
class ClusterLeverage:
    count: int
    heaviest: np.ndarray
    grams: np.ndarray  # Q'Q within each of those clusters, for orthonormal columns Q

    @classmethod
    def of(cls, basis: np.ndarray, clusters: np.ndarray) -> "ClusterLeverage | None":
        """None where no cluster has much say in any estimate."""
        totals = np.bincount(clusters, squared_lengths(basis))
        if totals.max() < _NEGLIGIBLE:
            return None
        heaviest = np.argsort(-totals, kind="stable")[:_HEAVIEST]
        order, starts = rows_by_group(clusters)
        blocks = (basis[order[starts[cluster] : starts[cluster + 1]]] for cluster in heaviest)
        return cls(len(totals), heaviest, np.array([block.T @ block for block in blocks]))

    def rotated(self, rotation: np.ndarray) -> "ClusterLeverage":
        """For the columns Q @ rotation, which span a smaller model."""
        return replace(self, grams=rotation.T @ self.grams @ rotation)

    @cached_property
    def _adjustments(self) -> np.ndarray:
        """Bell and McCaffrey's (I - H)^(-1/2), with zero along whatever one cluster alone determines."""
        leverages, directions = np.linalg.eigh(self.grams)
        left = 1 - leverages
        factors = np.where(left > 1e-10, 1 / np.sqrt(left.clip(min=1e-10)), 0)
        return directions * factors[:, None] @ directions.transpose(0, 2, 1)

    def adjusted(self, scores: np.ndarray) -> np.ndarray:
        """The clusters' scores, as CR2 counts them."""
        adjusted = scores.copy()
        adjusted[self.heaviest] = np.einsum("gij,gj->gi", self._adjustments, scores[self.heaviest])
        return adjusted

    def variance_along(self, directions: np.ndarray, *, adjusted: bool) -> VarianceEstimate:
        """`directions` are orthonormal rows, one for each contrast."""
        count = len(directions)
        lighter = self.count - len(self.heaviest)
        loadings = directions @ self._adjustments if adjusted else directions[None]
        pulls = loadings @ self.grams
        inside = pulls @ loadings.transpose(0, 2, 1)
        rest = np.eye(count) - directions @ self.grams.sum(axis=0) @ directions.T
        expected = (inside - pulls @ pulls.transpose(0, 2, 1)).sum(axis=0)
        if lighter:
            expected += rest
        shares, axes = np.linalg.eigh(expected)
        if shares[0] < 1e-8:
            return VarianceEstimate(shares, 0)
        whitening = axes / np.sqrt(shares)
        variance = _total_variance(whitening.T @ inside @ whitening, whitening.T @ pulls)
        if lighter:
            rest = whitening.T @ rest @ whitening
            variance += float(np.square(rest).sum() + np.trace(rest) ** 2) / lighter
        return VarianceEstimate(shares, count * (count + 1) / variance)


def _total_variance(inside: np.ndarray, pulls: np.ndarray) -> float:
    """Of all the entries of the estimate, from the covariance of the scores of each pair of clusters."""
    clusters, count, size = pulls.shape
    step = max(1, _CELLS_AT_ONCE // (clusters * count**2))
    total = 0.0
    for first in range(0, clusters, step):
        chosen = np.arange(first, min(first + step, clusters))
        products = pulls[chosen].reshape(-1, size) @ pulls.reshape(-1, size).T
        covariances = -products.reshape(len(chosen), count, clusters, count)
        covariances[chosen - first, :, chosen] += inside[chosen]
        total += np.einsum("gsht,gths->", covariances, covariances)
        total += np.square(np.einsum("gshs->gh", covariances)).sum()
    return float(total)
