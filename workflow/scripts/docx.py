"""Writes report.docx."""

from regpipe.render.word import write_docx
from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    write_docx(task.output("report.docx"), task.load("write_up")["document"], task.load("figures"))
    return {}
