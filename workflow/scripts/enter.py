"""Fits the full model."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    pipeline = task.pipeline()
    return {"model": pipeline.model, "enter": pipeline.enter}
