"""Scores the scales and settles the sample."""

from regpipe.data.sample.score import score
from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"scored": score(task.load("clean")["cleaned"])}
