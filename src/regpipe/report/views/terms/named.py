"""From the name by which a template passes a term to the term itself."""

from regpipe.report.context import FitContext
from regpipe.study.terms import Term


def term_named(context: FitContext, name: str) -> Term:
    return next(term for term in context.formula.terms if term.name == name)
