"""What some claims of the report are about."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.verdicts.standing import Claim


@dataclass(frozen=True)
class Subject:
    about: str  # model, size, term, coefficient, or difference (between groups)
    label: str | None  # of the term or coefficient
    group: str | None  # where the claim is made of one group


@dataclass(frozen=True)
class View:
    subjects: list[Subject]


def build(context: FitContext, subjects: list[Subject]) -> View:
    return View(subjects)


def subjects_of(context: FitContext, claims: list[Claim]) -> list[Subject]:
    return [Subject(claim.about, context.label(claim.name) if claim.name else None, claim.group) for claim in claims]
