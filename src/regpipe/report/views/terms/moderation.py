"""What a significant product shows. Its argument is the name of the term."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.views.terms.named import term_named


@dataclass(frozen=True)
class View:
    outcome: str
    focal: str  # the first variable of the product
    moderator: str  # the last
    interacting: list[str]  # with three or more variables, all but the last; otherwise empty


def build(context: FitContext, name: str) -> View:
    *others, moderator = context.labels(part.name for part in term_named(context, name).powers)
    return View(
        outcome=context.outcome,
        focal=others[0],
        moderator=moderator,
        interacting=others if len(others) > 1 else [],
    )
