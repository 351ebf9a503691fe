"""The table of a two-way product at each value of a third variable. Its argument is the name of the term."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.tidy import TidyTable
from regpipe.report.views.results import probed
from regpipe.report.views.terms.named import term_named


@dataclass(frozen=True)
class View:
    focal: str  # the first variable of the product
    focal_is_categorical: bool
    moderator: str  # the second
    moderator_is_categorical: bool
    third: str
    products: TidyTable
    omits_rows: bool  # whether the table is cut short
    shown_count: int  # the rows of the table
    total_count: int  # the rows that it would have without a limit


def build(context: FitContext, name: str) -> View | None:
    products = context.results.probes.conditional_products.get(name)
    if not products:
        return None
    term = term_named(context, name)
    focal, moderator, third = term.parts
    table = probed.conditions_table(context, probed.key_of(context, "products", term), [third], products)
    return View(
        focal=context.label(focal.name),
        focal_is_categorical=probed.is_categorical(context, focal),
        moderator=context.label(moderator.name),
        moderator_is_categorical=probed.is_categorical(context, moderator),
        third=context.label(third.variable),
        products=table,
        omits_rows=len(table.rows) < len(products),
        shown_count=len(table.rows),
        total_count=len(products),
    )
