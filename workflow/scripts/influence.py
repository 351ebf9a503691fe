"""Measures the influence of each case."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"influence": task.pipeline().influence}
