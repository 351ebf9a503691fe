"""The predictions that are reported."""

from dataclasses import replace

from regpipe.analysis.new_cases import Predictions, summarise
from regpipe.models.model import Model
from regpipe.models.prediction import Predicted, design_for
from regpipe.stages.preparation.new_cases import NewCases

KEY = "predict"


def run(model: Model, new_cases: NewCases, predicted: Predicted, *, case_data: bool) -> Predictions:
    predictions = summarise(model, new_cases.sample, predicted, new_cases.file)
    are_peoples_rows = new_cases.file is not None
    return replace(predictions, first=[]) if are_peoples_rows and not case_data else predictions


def check(model: Model, new_cases: NewCases) -> None:
    design_for(model, new_cases.sample)
