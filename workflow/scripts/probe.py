"""Probes the fitted terms."""

from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    return {"probes": task.pipeline().probes}
