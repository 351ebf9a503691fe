"""Writes report.pdf."""

from regpipe.engine.task import Stored, Task
from regpipe.render.pdf import write_pdf


def main(task: Task) -> Stored:
    images = task.load("figures")
    figures = [images[figure.key] for figure in task.load("write_up")["document"].figures]
    write_pdf(task.output("report.pdf"), task.load("layout")["layout"], figures)
    return {}
