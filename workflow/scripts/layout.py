"""Lays out the pages."""

from regpipe.render.layout import lay_out
from regpipe.report.words import stylesheet
from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    return {"layout": lay_out(task.load("write_up")["document"], stylesheet(task.folder))}
