"""What an estimator is. Contrasts, slopes, means, curves and Wald tests ask no more of one than this.

What only some estimators can do is in capabilities.py.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.design import Design
from regpipe.inference.estimates import Estimates
from regpipe.inference.few_clusters import UNCORRECTED
from regpipe.models.coding import Coding
from regpipe.study.features import Row, StandardErrors


@dataclass(frozen=True)
class DesignMatrix:
    coding: Coding
    data: np.ndarray  # [X y], unweighted. It is the estimator's to keep and to overwrite


@dataclass(frozen=True)
class Errors:
    """The standard errors that a model's tests use."""

    kind: StandardErrors = "classical"
    tolerated_size: float = UNCORRECTED  # of a clustered test, before it is corrected for few clusters

    @property
    def corrects_few_clusters(self) -> bool:
        return self.tolerated_size != UNCORRECTED


class Fitted(Protocol):
    """Stored between stages, so it is a frozen dataclass that holds no function."""

    @property
    def design(self) -> Design:
        """The sample's, with the weights as the fit used them."""

    def estimates(self, columns: np.ndarray) -> Estimates:
        """Of the model with these columns of the design matrix, in ascending order, and no others."""

    def b(self) -> np.ndarray:
        """Of all columns, without the cost of their covariance."""

    def unit_root(self) -> np.ndarray:
        """A root of the inverse of X'WX, by which rows of the design are near or far, whatever the errors."""

    def residuals(self) -> np.ndarray:
        """Unweighted, and on the scale of Xb."""


class Estimator(Protocol):
    """A frozen dataclass, like what it fits."""

    @property
    def features(self) -> Row:
        """Its row in the table of what goes with what."""

    def fit(self, matrix: DesignMatrix, sample: Sample, errors: Errors) -> Fitted:
        """Refuses data that it cannot fit."""
