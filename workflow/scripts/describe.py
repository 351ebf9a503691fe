"""Describes the sample and its measures."""

from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"description": task.pipeline().description}
