"""The tests of a model's assumptions."""

from dataclasses import dataclass

from regpipe.diagnostics.collinearity import Collinearity
from regpipe.diagnostics.independence import Clustering
from regpipe.inference.records import Test, hidden, inline


@dataclass(frozen=True)
class Assumptions:
    reset: Test
    robust_reset: Test  # by the model's own kind of standard errors
    curvature: dict[str, Test]  # of adding each numeric predictor's square
    breusch_pagan: Test
    levene: dict[str, Test]
    hc3_shift: float  # the largest relative change of a slope's standard error under HC3
    shapiro_wilk: Test
    skewness: float
    kurtosis: float
    durbin_watson: Test
    ordered: bool
    clustering: Clustering | None
    collinearity: Collinearity = inline()
    repeated_people: bool = hidden()
    plain_clusters: bool = hidden()  # clustered errors that are never corrected for few clusters
