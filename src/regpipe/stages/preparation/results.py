"""Every analysis of one fitted model, together."""

from typing import Any

from regpipe.analysis.results import Results
from regpipe.models.model import Model
from regpipe.study.schema import ModelSpec


def run(model: Model, *, spec: ModelSpec, **analyses: Any) -> Results:
    return Results(spec, model.alpha, model.coding, **analyses)
