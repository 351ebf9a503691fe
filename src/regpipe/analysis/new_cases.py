"""The predict and validate stages: the model on cases that it has not seen."""

from dataclasses import dataclass

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.score import Scored
from regpipe.data.sample.variables import Categorical, Numeric, Variable
from regpipe.errors import Problems, refusal
from regpipe.inference.records import Unavailable, hidden
from regpipe.models.coding import untransformed
from regpipe.models.model import Model
from regpipe.models.prediction import Predicted
from regpipe.names import as_number, matches, near_match, quote
from regpipe.resampling.validation import Accuracy, cross_validate, validate_on
from regpipe.study.schema import Analysis, ValidationSpec, VariableSpec
from regpipe.study.terms import Part

LISTED_PREDICTIONS = 1000


@dataclass(frozen=True)
class Prediction:
    case: str
    values: dict[str, float | str] | None  # of a case that the study file lists
    fit: float
    ci_low: float
    ci_high: float
    pi_low: float
    pi_high: float
    outside_range: list[str]
    high_leverage: bool
    in_raw_units: list[float] | None  # the fit and its prediction interval, where the outcome is transformed
    row: int = hidden()


@dataclass(frozen=True)
class Predictions:
    count: int
    skipped: int  # rows of a file that were excluded or incomplete
    extrapolated: int
    first: list[Prediction]


@dataclass(frozen=True)
class Validation:
    cross_validation: Accuracy | Unavailable | None
    second_sample: Accuracy | None


def listed_cases(model: Model, study: Analysis, listed: list[dict[str, str]]) -> Sample:
    problems = Problems()
    predictors = model.formula.predictors
    for case in listed:
        unknown = [key for key in case if not matches(key, predictors)]
        for key in unknown:
            problems.add(f"predict names {quote(key)}, which is not a predictor.{near_match(key, predictors)}")
    variables = {}
    for name in predictors:
        with problems.gather():
            variables[name] = _listed_variable(model, name, study.variables.get(name) or VariableSpec(), listed)
    problems.raise_any()
    return Sample(Cases(np.arange(len(listed))), variables)


def cleaned_value(value: str, spec: VariableSpec, levels: tuple[str, ...] | None) -> str:
    """A listed case may give an answer as the file has it, or as cleaning leaves it."""
    for mapping in filter(None, [spec.recode, spec.levels]):
        is_final = matches(value, levels) if levels else as_number(value) is not None
        if not is_final and (found := matches(value, mapping)):
            value = mapping[found[0]] or value
    return value


def _listed_variable(model: Model, name: str, spec: VariableSpec, listed: list[dict[str, str]]) -> Variable:
    factor = model.coding.factors.get(name)
    values = []
    for number, case in enumerate(listed, 1):
        keys = matches(name, case)
        if not keys:
            raise refusal(f"Case {number} under predict has no value for {quote(name)}. Give every predictor.")
        value = cleaned_value(case[keys[0]], spec, factor.levels if factor else None)
        if factor is None and as_number(value) is None:
            raise refusal(f"Case {number} under predict gives {quote(name)} as {quote(value)}. It needs a number.")
        values.append(value)
    if factor is None:
        return Numeric(np.array([as_number(value) for value in values], float))
    levels = tuple(dict.fromkeys(values))
    return Categorical(np.array([levels.index(value) for value in values]), levels)


def summarise(model: Model, new: Sample, predicted: Predicted, file: Scored | None) -> Predictions:
    """`file` is where the cases came from, unless the study file lists them."""
    shown = min(len(new), LISTED_PREDICTIONS) if file else len(new)
    return Predictions(
        count=len(new),
        skipped=file.accounts.read - file.accounts.analysed if file else 0,
        extrapolated=int(predicted.extrapolated.sum()),
        first=[_prediction(model, new, predicted, case, is_listed=file is None) for case in range(shown)],
    )


def _prediction(model: Model, new: Sample, predicted: Predicted, case: int, *, is_listed: bool) -> Prediction:
    fit = float(predicted.fit[case])
    pi_low = float(predicted.pi_low[case])
    pi_high = float(predicted.pi_high[case])
    return Prediction(
        case=new.cases.name(case),
        values=new.values_of(case) if is_listed else None,
        fit=fit,
        ci_low=float(predicted.ci_low[case]),
        ci_high=float(predicted.ci_high[case]),
        pi_low=pi_low,
        pi_high=pi_high,
        outside_range=[name for name, outside in predicted.outside_range.items() if outside[case]],
        high_leverage=bool(predicted.high_leverage[case]),
        in_raw_units=_in_raw_units(model.formula.outcome, [fit, pi_low, pi_high]),
        row=new.cases.row(case),
    )


def _in_raw_units(outcome: Part, values: list[float]) -> list[float] | None:
    if not outcome.transform:
        return None
    floor = 0 if outcome.transform == "sqrt" else -np.inf
    return [untransformed(outcome, max(value, floor)) for value in values]


def validate(model: Model, spec: ValidationSpec, seed: int, second: Scored | None) -> Validation:
    return Validation(
        cross_validation=cross_validate(model, spec.folds, seed) if spec.folds else None,
        second_sample=validate_on(model, second.sample) if second else None,
    )
