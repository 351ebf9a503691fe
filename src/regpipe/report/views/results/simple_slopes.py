"""The table of one product's simple slopes. Its argument is the name of the term."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.tidy import TidyTable
from regpipe.report.views.results import probed
from regpipe.report.views.terms.named import term_named
from regpipe.study.terms import Term


@dataclass(frozen=True)
class View:
    focal: str  # the first variable of the product
    reference: str | None  # its reference level, where it is categorical
    squared: str | None  # its label without any transform, where the model also has its square
    moderators: list[str]
    has_quantitative_moderator: bool
    slopes: TidyTable
    omits_rows: bool  # whether the table is cut short
    shown_count: int  # the rows of the table
    total_count: int  # the rows that it would have without a limit


def build(context: FitContext, name: str) -> View:
    term = term_named(context, name)
    focal, *moderators = term.parts
    factor = context.results.coding.factors.get(focal.variable)
    slopes = context.results.probes.simple_slopes[name]
    table = probed.conditions_table(context, probed.key_of(context, "slopes", term), moderators, slopes)
    is_squared = Term((focal, focal)).name in context.fit.terms
    return View(
        focal=context.label(focal.name),
        reference=factor.reference if factor else None,
        squared=context.label(focal.variable) if is_squared else None,
        moderators=context.labels(moderator.variable for moderator in moderators),
        has_quantitative_moderator=not all(probed.is_categorical(context, moderator) for moderator in moderators),
        slopes=table,
        omits_rows=len(table.rows) < len(slopes),
        shown_count=len(table.rows),
        total_count=len(slopes),
    )
