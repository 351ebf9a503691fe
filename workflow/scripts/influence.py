"""Measures the influence of each case."""

from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"influence": task.pipeline().influence}
