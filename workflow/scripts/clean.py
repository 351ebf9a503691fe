"""Cleans one model's columns."""

from regpipe.data.cleaning.clean import clean
from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"cleaned": clean(task.load("read")["table"], task.study, task.model)}
