"""Fits the blocks in turn."""

from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"hierarchical": task.pipeline().hierarchical}
