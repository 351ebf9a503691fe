"""The order of one model's Method section."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    is_brief: bool  # a brief report has no page one to say what was assumed


def build(context: FitContext) -> View:
    return View(is_brief=not context.options.full)
