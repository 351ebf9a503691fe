"""What the significant terms show, as the clauses of one sentence."""

from dataclasses import dataclass, field

from regpipe.report.context import FitContext
from regpipe.study.terms import Term
from regpipe.verdicts.findings import Associations

_MOST_OF_A_KIND = 3


@dataclass(frozen=True)
class Clause:
    kind: str  # slopes, factor_without_intercept, two_levels, levels, moderation, curves or incomplete
    labels: list[str] = field(default_factory=list)  # of the terms, or for curves of the predictors
    term: str | None = None  # for moderation and incomplete, its name in the study file
    higher_level: str | None = None  # for two_levels, where the outcome is higher
    lower_level: str | None = None


@dataclass(frozen=True)
class View:
    outcome: str
    has_intercept: bool
    positive: list[str]  # the predictors with such a slope
    negative: list[str]
    clauses: list[Clause]


def build(context: FitContext, where: str) -> View:
    """`where` is throughout, or at_zero_point for the terms within products and powers."""
    findings = context.results.pooled_findings
    holds_throughout = where == "throughout"
    found = findings if holds_throughout else findings.where_zero
    return View(
        outcome=context.outcome,
        has_intercept=context.formula.intercept,
        positive=context.labels(found.positive),
        negative=context.labels(found.negative),
        clauses=_clauses(context, found, names_levels=holds_throughout),
    )


def _clauses(context: FitContext, found: Associations, *, names_levels: bool) -> list[Clause]:
    clauses = []
    if found.positive or found.negative:
        clauses.append(Clause("slopes"))
    clauses += _factor_clauses(context, found.differing, names_levels=names_levels)
    clauses += [_about_term(context, "moderation", term) for term in found.moderated[:_MOST_OF_A_KIND]]
    if found.curved:
        predictors = dict.fromkeys(term.parts[0].name for term in found.curved)
        clauses.append(Clause("curves", context.labels(predictors)))
    clauses += [_about_term(context, "incomplete", term) for term in found.incomplete[:_MOST_OF_A_KIND]]
    return clauses


def _about_term(context: FitContext, kind: str, term: Term) -> Clause:
    return Clause(kind, [context.label(term)], term=term.name)


def _factor_clauses(context: FitContext, factors: list[Term], *, names_levels: bool) -> list[Clause]:
    if not context.formula.intercept:
        return [Clause("factor_without_intercept", [context.label(factor)]) for factor in factors]
    clauses = []
    without_direction = []
    for position, factor in enumerate(factors):
        has_two_levels = len(context.results.probes.pairwise.get(factor.name, [])) == 1
        if names_levels and has_two_levels and position < _MOST_OF_A_KIND:
            clauses.append(_two_levels(context, factor))
        else:
            without_direction.append(factor)
    if without_direction:
        clauses.append(Clause("levels", context.labels(without_direction)))
    return clauses


def _two_levels(context: FitContext, factor: Term) -> Clause:
    (pair,) = context.results.probes.pairwise[factor.name]
    labels = [context.label(factor)]
    if pair.estimate.b > 0:
        return Clause("two_levels", labels, higher_level=pair.second, lower_level=pair.first)
    return Clause("two_levels", labels, higher_level=pair.first, lower_level=pair.second)
