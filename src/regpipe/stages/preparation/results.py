"""Every analysis of one fitted model, together."""

from dataclasses import fields
from typing import Any

from regpipe.models.model import Model
from regpipe.stages.results import Results
from regpipe.study.schema import ModelSpec


def run(model: Model, *, spec: ModelSpec, **analyses: Any) -> Results:
    named = {field.name: analyses.pop(field.name) for field in fields(Results) if field.name in analyses}
    return Results(spec, model.alpha, model.coding, **named, others=analyses)
