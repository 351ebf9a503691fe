"""Which works the models' sections cite."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from regpipe.report.assemble import StudyContext
from regpipe.report.document import Block, Figure, Table, plain_text


@dataclass(frozen=True)
class View:
    is_cited: Callable[[str, int], bool]  # takes a work's first author and its year


def build(context: StudyContext) -> View:
    prose = "\n".join(_prose(block) for section in context.sections for block in section.blocks)

    def is_cited(author: str, year: int) -> bool:
        return bool(re.search(rf"{re.escape(author)}.{{0,25}}\b{year}\)", prose))

    return View(is_cited)


def _prose(block: Block) -> str:
    return plain_text(block.note if isinstance(block, Table | Figure) else block.text)
