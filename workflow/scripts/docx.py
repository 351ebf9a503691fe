"""Writes report.docx."""

from regpipe.engine.task import Stored, Task
from regpipe.render.word import write_docx


def main(task: Task) -> Stored:
    write_docx(task.output("report.docx"), task.load("write_up")["document"], task.load("figures"))
    return {}
