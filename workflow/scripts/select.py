"""Selects terms."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"selection": task.pipeline().selection}
