"""Fits the model in each group."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"groups": task.pipeline().groups}
