"""The model after each block."""

from regpipe.models.fit import Fit, Step, hierarchical
from regpipe.models.model import Model


def run(model: Model, enter: Fit, *, steps: int) -> list[Step]:
    """`steps` only calls for the stage: the blocks themselves are in the model's formula."""
    return hierarchical(model, enter)
