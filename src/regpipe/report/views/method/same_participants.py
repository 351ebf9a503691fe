"""What stands for the participants of a model, where an earlier model's are the same."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    model: str  # the name of the earlier one


def build(context: object, model: str) -> View:
    return View(model)
