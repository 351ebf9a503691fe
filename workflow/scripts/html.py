"""Writes report.html."""

from regpipe.engine.task import Stored, Task
from regpipe.render.html import web_page
from regpipe.report.words import stylesheet


def main(task: Task) -> Stored:
    page = web_page(task.load("write_up")["document"], stylesheet(task.folder), task.load("figures"))
    task.output("report.html").write_bytes(page.encode())
    return {}
