"""How well the model predicts cases that it was not fitted to."""

from dataclasses import dataclass

from regpipe.data.sample.score import Scored
from regpipe.inference.records import Unavailable
from regpipe.models.model import Model
from regpipe.resampling.validation import Accuracy, check_folds, cross_validate, validate_on
from regpipe.study.schema import ValidationSpec

KEY = "validation"


@dataclass(frozen=True)
class Validation:
    cross_validation: Accuracy | Unavailable | None
    second_sample: Accuracy | None


def run(model: Model, second_sample: Scored | None, *, validation: ValidationSpec, seed: int) -> Validation:
    return Validation(
        cross_validation=cross_validate(model, validation.folds, seed) if validation.folds else None,
        second_sample=validate_on(model, second_sample.sample) if second_sample else None,
    )


def check(model: Model, second_sample: Scored | None, *, validation: ValidationSpec) -> None:
    if validation.folds:
        check_folds(model, validation.folds)
    if second_sample:
        validate_on(model, second_sample.sample)
