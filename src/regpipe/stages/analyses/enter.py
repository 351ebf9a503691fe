"""The figures of the model with all its terms."""

from regpipe.models.fit import Fit, enter
from regpipe.models.model import Model


def run(model: Model) -> Fit:
    return enter(model)
