"""Cleans one model's columns."""

from regpipe.data.clean import clean
from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"cleaned": clean(task.load("read")["table"], task.study, task.model)}
