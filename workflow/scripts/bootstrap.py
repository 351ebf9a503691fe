"""Bootstraps the fit."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"bootstrap": task.pipeline().bootstrap}
