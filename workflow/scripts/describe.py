"""Describes the sample and its measures."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"description": task.pipeline().description}
