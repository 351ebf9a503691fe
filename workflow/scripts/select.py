"""Selects terms."""

from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"selection": task.pipeline().selection}
