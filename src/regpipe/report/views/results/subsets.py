"""The table of the best subsets of terms."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable
from regpipe.selection.selected import Subset

_MOST_NAMED = 6


@dataclass(frozen=True)
class View:
    subsets: TidyTable
    numbered_terms: list[str]  # in order, where the terms are so many that the table gives their numbers


def build(context: FitContext) -> View | None:
    selection = (context.results.others["selection"] or {}).get("subsets")
    if selection is None:
        return None
    terms = context.formula.terms
    is_numbered = len(terms) > _MOST_NAMED
    shown = {term.name: str(number) if is_numbered else context.label(term) for number, term in enumerate(terms, 1)}
    columns = [
        Column("size", numbers.count),
        Column("terms"),
        Column("adjusted_r2", numbers.share),
        Column("cp", numbers.fixed),
        Column("aic", numbers.fixed),
        Column("bic", numbers.fixed),
    ]
    rows = [_row(subset, shown, is_selected=subset.terms == selection.selected) for subset in selection.best or []]
    return View(TidyTable("subsets", columns, rows), numbered_terms=context.labels(terms) if is_numbered else [])


def _row(subset: Subset, shown: dict[str, str], *, is_selected: bool) -> Row:
    terms = ", ".join(shown[name] for name in subset.terms)
    values = {
        "size": len(subset.terms),
        "terms": Markup("<b>{}</b>").format(terms) if is_selected else terms,
        "adjusted_r2": subset.adj_r2,
        "cp": subset.cp,
        "aic": subset.step_aic,
        "bic": subset.step_bic,
    }
    return Row(values)
