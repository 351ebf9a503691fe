"""Repeats the selection in resamples."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"stability": task.pipeline().stability}
