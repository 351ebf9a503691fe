"""The estimator that each kind of study gets."""

from regpipe.models.estimator import Estimator
from regpipe.models.linear.estimator import LinearEstimator
from regpipe.study.features import ESTIMATORS, WeightKind


def estimator_for(weight_kind: WeightKind | None) -> Estimator:
    return LinearEstimator(ESTIMATORS[weight_kind])
