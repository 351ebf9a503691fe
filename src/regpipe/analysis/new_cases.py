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
    problems, predictors = Problems(), model.formula.predictors
    for case in listed:
        for key in (key for key in case if not matches(key, predictors)):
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
    factor, values = model.coding.factors.get(name), []
    for number, case in enumerate(listed, 1):
        if not (keys := matches(name, case)):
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
    outcome, first = model.formula.outcome, []
    columns = (predicted.fit, predicted.ci_low, predicted.ci_high, predicted.pi_low, predicted.pi_high)
    for i in range(min(len(new), LISTED_PREDICTIONS) if file else len(new)):
        fit, ci_low, ci_high, pi_low, pi_high = (float(column[i]) for column in columns)
        floor = 0 if outcome.transform == "sqrt" else -np.inf
        raw = [untransformed(outcome, max(value, floor)) for value in (fit, pi_low, pi_high)]
        first.append(
            Prediction(
                new.cases.name(i),
                None if file else new.values_of(i),
                *(fit, ci_low, ci_high, pi_low, pi_high),
                outside_range=[name for name, outside in predicted.outside_range.items() if outside[i]],
                high_leverage=bool(predicted.high_leverage[i]),
                in_raw_units=raw if outcome.transform else None,
                row=new.cases.row(i),
            )
        )
    skipped = file.accounts.read - file.accounts.analysed if file else 0
    return Predictions(len(new), skipped, int(predicted.extrapolated.sum()), first)


def validate(model: Model, spec: ValidationSpec, seed: int, second: Scored | None) -> Validation:
    return Validation(
        cross_validate(model, spec.folds, seed) if spec.folds else None,
        validate_on(model, second.sample) if second else None,
    )
