"""The title, and the order of the whole report. Each list of blocks is what the template of its name wrote."""

from dataclasses import dataclass

from regpipe.report.assemble import StudyContext
from regpipe.report.document import Block
from regpipe.report.parts import FitParts, Section


@dataclass(frozen=True)
class WrittenFit:
    outcome: str
    summary: list[Block]
    results: list[Block]
    diagnostics: list[Block]
    details: list[Block]


@dataclass(frozen=True)
class WrittenModel:
    name: str
    method: list[Block]
    descriptives: list[Block]
    measures: list[Block]
    fits: list[WrittenFit]  # one for each outcome


@dataclass(frozen=True)
class View:
    title: str | None
    authors: list[str]
    note: str | None
    first_outcome: str
    is_full: bool  # and not brief
    has_several_models: bool
    has_several_fits: bool  # several models, or several outcomes
    models: list[WrittenModel]


def build(context: StudyContext) -> View:
    return View(
        title=context.front.title,
        authors=context.front.authors,
        note=context.front.note,
        first_outcome=context.overviews[0].outcome,
        is_full=context.full,
        has_several_models=len(context.sections) > 1,
        has_several_fits=len(context.overviews) > 1,
        models=[_model(section) for section in context.sections],
    )


def _model(section: Section) -> WrittenModel:
    return WrittenModel(
        name=section.name,
        method=section.method,
        descriptives=section.descriptives,
        measures=section.appendix,
        fits=[_fit(fit) for fit in section.fits],
    )


def _fit(fit: FitParts) -> WrittenFit:
    return WrittenFit(
        outcome=fit.overview.outcome,
        summary=fit.summary,
        results=fit.results,
        diagnostics=fit.diagnostics,
        details=fit.appendix,
    )
