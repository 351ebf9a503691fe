"""Writes report.pdf."""

from regpipe.engine.task import Stored, Task
from regpipe.render.pdf import write_pdf
from regpipe.report.words import stylesheet


def main(task: Task) -> Stored:
    document = task.load("write_up")["document"]
    write_pdf(task.output("report.pdf"), document, stylesheet(task.folder), task.load("figures"))
    return {}
