"""Checks the assumptions."""

from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"diagnosis": task.pipeline().diagnosis}
