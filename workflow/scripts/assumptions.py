"""Checks the assumptions."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"diagnosis": task.pipeline().diagnosis}
