"""The test of the model as a whole, which opens the Results."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.significance import Decision
from regpipe.report import numbers
from regpipe.report.context import FitContext, overall_test
from regpipe.verdicts.findings import EFFECT_SIZES, effect_size

_THREE_DECIMALS_BELOW = 0.1


@dataclass(frozen=True)
class View:
    outcome: str
    is_one_of_several_outcomes: bool
    is_multiple: bool  # whether the model has more than one term
    is_full: bool  # false in a brief report
    decision: Decision  # significant, not_significant or untested; a perfect fit is untested
    overall_test: Markup
    r2: float
    r2_interval: Markup | None
    adjusted_r2: float
    effect: str | None  # negligible, small, medium or large; only of a significant model with an intercept
    f2: Markup
    r: float  # the multiple correlation
    standard_error: float  # of the estimate
    has_precision_weights: bool
    failed_checks: list[str]  # keys of words.checks; only in a brief report, which has no Diagnostics section


def build(context: FitContext) -> View:
    fit = context.fit
    decision = Decision.UNTESTED if fit.perfect else context.decide(fit.p)
    has_effect = decision == Decision.SIGNIFICANT and context.formula.intercept
    return View(
        outcome=context.outcome,
        is_one_of_several_outcomes=len(context.siblings) > 1,
        is_multiple=len(context.formula.terms) > 1,
        is_full=context.options.full,
        decision=decision,
        overall_test=overall_test(fit),
        r2=fit.r2,
        r2_interval=_r2_interval(context),
        adjusted_r2=fit.adj_r2,
        effect=effect_size(fit.f2) if has_effect else None,
        f2=_f2(fit.f2),
        r=fit.r,
        standard_error=fit.sigma,
        has_precision_weights=context.results.spec.weight_kind == "precision",
        failed_checks=[] if context.options.full else context.results.failed_checks,
    )


def _f2(f2: float) -> Markup:
    """With the decimals that keep it under the next benchmark, so that the number agrees with the word."""
    higher = [least for least in EFFECT_SIZES.values() if least > f2]
    decimals = 3 if f2 < _THREE_DECIMALS_BELOW else 2
    if higher:
        decimals = numbers.decimals_apart(f2, min(higher), decimals)
    return numbers.fixed(f2, decimals)


def _r2_interval(context: FitContext) -> Markup | None:
    low, high = context.fit.r2_ci_low, context.fit.r2_ci_high
    if low is None or high is None or not numbers.known(low):
        return None
    return context.interval(low, high, numbers.share)
