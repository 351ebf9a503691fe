"""Finds out that Pango is missing before any figure is waited for."""

from regpipe.engine.task import Stored, Task
from regpipe.render.pages import rehearse


def main(task: Task) -> Stored:
    rehearse()
    return {}
