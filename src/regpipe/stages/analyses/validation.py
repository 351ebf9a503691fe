"""How well the model predicts cases that it was not fitted to."""

from regpipe.analysis.new_cases import Validation, validate
from regpipe.data.sample.score import Scored
from regpipe.models.model import Model
from regpipe.resampling.validation import check_folds, validate_on
from regpipe.study.schema import ValidationSpec

KEY = "validation"


def run(model: Model, second_sample: Scored | None, *, validation: ValidationSpec, seed: int) -> Validation:
    return validate(model, validation, seed, second_sample)


def check(model: Model, second_sample: Scored | None, *, validation: ValidationSpec) -> None:
    if validation.folds:
        check_folds(model, validation.folds)
    if second_sample:
        validate_on(model, second_sample.sample)
