"""Bootstraps the fit."""

from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"bootstrap": task.pipeline().bootstrap}
