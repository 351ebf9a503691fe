"""Every new case's prediction, with its intervals."""

from regpipe.data.sample.score import Scored
from regpipe.models.model import Model
from regpipe.models.prediction import Predicted, predict
from regpipe.stages.preparation.new_cases import NewCases


def run(model: Model, scored: Scored, new_cases: NewCases) -> Predicted:
    return predict(model, scored.sample, new_cases.sample)
