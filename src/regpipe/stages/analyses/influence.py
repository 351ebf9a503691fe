"""The cases that matter most, and the model without them."""

from regpipe.data.sample.score import Scored
from regpipe.diagnostics.influence import Influence, influence
from regpipe.inference.records import Unavailable
from regpipe.models.model import Model


def run(model: Model, scored: Scored) -> Influence | Unavailable:
    return influence(model, scored.sample.cases)
