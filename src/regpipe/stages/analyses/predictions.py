"""The predictions that are reported."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.score import Scored
from regpipe.inference.records import hidden
from regpipe.models.coding import untransformed
from regpipe.models.model import Model
from regpipe.models.prediction import Predicted, design_for
from regpipe.stages.preparation.new_cases import NewCases
from regpipe.study.terms import Part

KEY = "predict"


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


def run(model: Model, new_cases: NewCases, predicted: Predicted, *, case_data: bool) -> Predictions:
    predictions = _summarise(model, new_cases.sample, predicted, new_cases.file)
    are_peoples_rows = new_cases.file is not None
    return replace(predictions, first=[]) if are_peoples_rows and not case_data else predictions


def check(model: Model, new_cases: NewCases) -> None:
    design_for(model, new_cases.sample)


def _summarise(model: Model, new: Sample, predicted: Predicted, file: Scored | None) -> Predictions:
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
