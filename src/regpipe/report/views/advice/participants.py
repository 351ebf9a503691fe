"""How to have the participants' answers named."""

from dataclasses import dataclass

from regpipe.data.cleaning.disclosure import WITHHELD
from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    with_rare_answers: list[str]  # the variables whose rarest answers are taken together
    with_bare_codes: list[str]  # those that hold just two numbers, which have no names


def build(context: FitContext) -> View:
    counted = {name: found for name, found in context.results.participants.items() if found.counts}
    numbers = {name: found for name, found in counted.items() if found.mean is not None}
    return View(
        with_rare_answers=context.labels(name for name, found in counted.items() if WITHHELD in (found.counts or {})),
        with_bare_codes=context.labels(name for name, found in numbers.items() if found.min != found.max),
    )
