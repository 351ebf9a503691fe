"""What the test of each term showed."""

from dataclasses import dataclass
from math import floor

from markupsafe import Markup

from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.study.terms import Term

_MOST_SIGNIFICANT = 8
_MOST_NOT_SIGNIFICANT = 4
_MOST_CONDITIONAL = 6


@dataclass(frozen=True)
class Tested:
    label: str
    statistics: Markup  # its test, with as much of its estimate and size as the sentence gives


@dataclass(frozen=True)
class Significant:
    name: str  # for the part terms/shows_nothing
    label: str
    shows: str  # positive, negative, differing (a category), moderated, curved or incomplete (lower terms are lacking)
    statistics: Markup  # its estimate and test, and β or ΔR²


@dataclass(frozen=True)
class View:
    outcome: str
    has_intercept: bool
    has_several_predictors: bool
    term_count: int
    by: str | None  # the variable within whose levels the model is also fitted
    unlike_in_groups: list[str]  # the terms whose pooled test does not describe each of those levels
    significant_count: int
    significant: list[Significant]  # at most eight
    omits_significant: bool  # whether there are more than those
    not_significant: list[Tested]  # without products and powers
    least_p: float | None  # of those, rounded down; only where they are too many to give each test
    not_significant_products: list[Tested]  # and powers
    conditional: list[str]  # the terms that are part of a product or power
    significant_conditional: list[Tested]  # at most six
    untested: list[str]  # names of terms, for terms/untested


def build(context: FitContext) -> View | None:
    fit = context.fit
    if not context.options.full or fit.perfect:
        return None
    found = context.results.findings
    by = context.described.recipe.by
    simple = [term for term in found.not_significant if len(term.parts) == 1]
    products = [term for term in found.not_significant if len(term.parts) > 1]
    conditional = found.where_zero.significant[:_MOST_CONDITIONAL]
    return View(
        outcome=context.outcome,
        has_intercept=context.formula.intercept,
        has_several_predictors=len(context.formula.predictors) > 1,
        term_count=len(context.formula.terms),
        by=context.label(by) if by else None,
        unlike_in_groups=context.labels(grouped.term for grouped in context.results.by_group),
        significant_count=len(found.significant),
        significant=_strongest(context),
        omits_significant=len(found.significant) > _MOST_SIGNIFICANT,
        not_significant=[Tested(context.label(term), _test(context, term)) for term in simple],
        least_p=_least_p(context, simple) if len(simple) > _MOST_NOT_SIGNIFICANT else None,
        not_significant_products=[Tested(context.label(term), _with_size(context, term)) for term in products],
        conditional=context.labels(found.conditional),
        significant_conditional=[Tested(context.label(term), _estimate(context, term)) for term in conditional],
        untested=[term.name for term in found.untested],
    )


def _strongest(context: FitContext) -> list[Significant]:
    """The significant terms that account for the most variance, in the order of the model."""
    found = context.results.findings
    terms_showing = {
        "positive": found.positive,
        "negative": found.negative,
        "differing": found.differing,
        "moderated": found.moderated,
        "curved": found.curved,
        "incomplete": found.incomplete,
    }
    shows = {term: finding for finding, terms in terms_showing.items() for term in terms}
    in_order = [term for term in context.formula.terms if term in shows]
    by_size = sorted(in_order, key=lambda term: context.fit.terms[term.name].sr2, reverse=True)
    strongest = set(by_size[:_MOST_SIGNIFICANT])
    return [
        Significant(term.name, context.label(term), shows[term], _with_size(context, term))
        for term in in_order
        if term in strongest
    ]


def _least_p(context: FitContext, terms: list[Term]) -> float:
    least = min(context.fit.terms[term.name].p for term in terms)
    return floor(least * 1000) / 1000


def _test(context: FitContext, term: Term) -> Markup:
    if slope := context.fit.coefficients.get(term.name):
        return phrases.t_test(slope.t, slope.df, slope.p)
    test = context.fit.terms[term.name]
    return phrases.f_test(test.f, test.df, test.df2, test.p)


def _estimate(context: FitContext, term: Term) -> Markup:
    """A term with a category has no one estimate, and gets its test alone."""
    if slope := context.fit.coefficients.get(term.name):
        return context.estimate(slope, context.coefficient_style)
    return _test(context, term)


def _with_size(context: FitContext, term: Term) -> Markup:
    slope = context.fit.coefficients.get(term.name)
    if slope and len(term.parts) == 1:
        size = phrases.is_("β", numbers.fixed(slope.beta))
    else:
        size = phrases.is_("Δ*R*²", numbers.share(context.fit.terms[term.name].sr2))
    return Markup("{}, {}").format(_estimate(context, term), size)
