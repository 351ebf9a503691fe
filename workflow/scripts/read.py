"""Reads the data file."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"table": task.read_file(task.study.data.path)}
