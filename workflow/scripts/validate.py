"""Tries the model on other cases."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"validation": task.pipeline().validation}
