"""Lays out the pages."""

from regpipe.engine.task import Stored, Task
from regpipe.render.pages import lay_out
from regpipe.report.words import stylesheet


def main(task: Task) -> Stored:
    return {"layout": lay_out(task.load("write_up")["document"], stylesheet(task.folder))}
