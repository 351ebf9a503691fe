"""Fits the blocks in turn."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"hierarchical": task.pipeline().hierarchical}
