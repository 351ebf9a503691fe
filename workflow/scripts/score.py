"""Scores the scales and settles the sample."""

from regpipe.data.score import score
from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"scored": score(task.load("clean")["cleaned"])}
