"""Repeats the selection in resamples."""

from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"stability": task.pipeline().stability}
