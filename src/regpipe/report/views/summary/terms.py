"""Which terms were significant, which were not, and which had no test."""

from dataclasses import dataclass

from regpipe.inference.significance import Decision
from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    needs_caution: bool  # whether the model as a whole was tested and is not significant
    is_pooled: bool  # over groups
    has_significant: bool  # among the terms that are within no product or power
    holds_others_constant: bool
    conditional: list[str]  # the significant terms within a product or power, which hold at one point only
    zero_is_uncentered: bool  # whether that point may lie far outside the data
    has_unmultiplied: bool  # whether some predictor is in no product or power
    not_significant: list[str]  # empty where the model has one term, as the headline says it
    none_is_significant: bool  # whether those are all the terms
    untested: list[str]  # names of terms, for terms/untested; empty where the headline says why


def build(context: FitContext) -> View:
    formula = context.formula
    found = context.results.pooled_findings
    has_several_terms = len(formula.terms) > 1
    not_significant = found.not_significant if has_several_terms else []
    untested = found.untested if has_several_terms and not context.fit.perfect else []
    return View(
        needs_caution=context.decide(context.fit.p) == Decision.NOT_SIGNIFICANT,
        is_pooled=context.results.groups is not None,
        has_significant=bool(found.significant),
        holds_others_constant=has_several_terms and len(formula.predictors) > 1,
        conditional=context.labels(found.where_zero.significant),
        zero_is_uncentered=_zero_is_uncentered(context),
        has_unmultiplied=len(formula.parts) > len(formula.multiplied),
        not_significant=context.labels(not_significant),
        none_is_significant=len(not_significant) == len(formula.terms),
        untested=[term.name for term in untested],
    )


def _zero_is_uncentered(context: FitContext) -> bool:
    coding = context.results.coding
    quantities = [part for part in context.formula.multiplied if part.variable not in coding.factors]
    return any(part not in coding.centers for part in quantities)
