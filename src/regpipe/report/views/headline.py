"""The model's overall result in one sentence."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.significance import Decision
from regpipe.report.context import FitContext, overall_test
from regpipe.verdicts.findings import effect_size

_MOST_NAMED = 3


@dataclass(frozen=True)
class View:
    outcome: str
    n: int  # the analysed cases
    people: int | None  # how many people gave those cases, where some gave several
    pools_groups: bool  # whether the model is also fitted within groups
    predictors: list[str]
    names_predictors: bool  # false where they are too many to list
    is_perfect: bool
    decision: Decision  # about the whole model: significant, not_significant or untested
    reason: str | None  # why it is untested
    r2: float
    overall_test: Markup
    effect: str | None  # negligible, small, medium or large; none without an intercept


def build(context: FitContext) -> View:
    fit = context.fit
    predictors = context.labels(context.formula.predictors)
    return View(
        outcome=context.outcome,
        n=fit.n,
        people=context.described.accounts.people,
        pools_groups=context.results.groups is not None,
        predictors=predictors,
        names_predictors=len(predictors) <= _MOST_NAMED,
        is_perfect=fit.perfect,
        decision=context.decide(fit.p),
        reason=fit.reasons.get("p"),
        r2=fit.r2,
        overall_test=overall_test(fit),
        effect=effect_size(fit.f2) if context.formula.intercept else None,
    )
