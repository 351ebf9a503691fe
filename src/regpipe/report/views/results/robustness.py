"""Each conclusion under other standard errors, and without the most influential cases."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from regpipe.diagnostics.influence import Influence
from regpipe.inference.records import Unavailable
from regpipe.models.linear.refits import JointTests, Refit
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.resampling.bootstrap import Bootstrap
from regpipe.verdicts.standing import Claim


@dataclass(frozen=True)
class View:
    outcome: str
    pools_groups: bool  # whether the model is also fitted within groups
    is_clustered: bool  # whether the other errors are by the cluster jackknife, and not HC3
    no_jackknife_reason: str | None
    conclusions: TidyTable
    removed_cases: list[str]  # the three most influential, where the model could be fitted without them
    level: str  # of confidence, as in 95%
    alpha_is: Markup  # as in α = .05


def build(context: FitContext) -> View | None:
    results = context.results
    influence = results.influence
    if isinstance(influence, Unavailable) or not results.robustness:
        return None
    rows = [_slope_row(context, influence, name) for name in results.robustness]
    rows += [
        _joint_row(context, influence, claim)
        for claim in results.whole_sample_claims
        if claim.about in ("model", "term")
    ]
    return View(
        outcome=context.outcome,
        pools_groups=results.groups is not None,
        is_clustered=results.spec.errors == "cluster",
        no_jackknife_reason=influence.hc3.reason if isinstance(influence.hc3, Unavailable) else None,
        conclusions=TidyTable("robustness", _columns(context, influence), rows),
        removed_cases=[case.case for case in influence.most_influential] if influence.refit else [],
        level=context.level,
        alpha_is=context.alpha_is,
    )


def _columns(context: FitContext, influence: Influence) -> list[Column]:
    style = context.coefficient_style
    columns = [
        Column("predictor"),
        Column("b", style, group=Word("specified")),
        Column("p", numbers.p_value, group=Word("specified")),
    ]
    if influence.hc3:
        columns.append(Column("sturdy_se", style, header=Word("se"), group=Word("sturdy")))
        columns.append(Column("sturdy_p", numbers.p_value, header=Word("p"), group=Word("sturdy")))
    if influence.refit:
        columns.append(Column("refit_b", style, header=Word("b"), group=Word("refit")))
        columns.append(Column("refit_p", numbers.p_value, header=Word("p"), group=Word("refit")))
    if context.results.bootstrap:
        columns.append(Column("bootstrap", style))
    columns.append(Column("conclusion"))
    return columns


def _slope_row(context: FitContext, influence: Influence, name: str) -> Row:
    specified = context.fit.coefficients[name]
    values: dict[str, Any] = {
        "predictor": context.label(name),
        "b": specified.b,
        "p": specified.p,
        "conclusion": Word("verdict", (context.results.robustness[name].verdict,)),
    }
    if not isinstance(influence.hc3, Unavailable):
        sturdy = influence.hc3[name]
        values |= {"sturdy_se": sturdy.se, "sturdy_p": sturdy.p}
    if isinstance(influence.refit, Refit):
        refitted = influence.refit.coefficients[name]
        values |= {"refit_b": refitted.b, "refit_p": refitted.p}
    if isinstance(context.results.bootstrap, Bootstrap):
        drawn = context.results.bootstrap.b[name]
        values["bootstrap"] = (drawn.ci_low, drawn.ci_high)
    return Row(values)


def _joint_row(context: FitContext, influence: Influence, claim: Claim) -> Row:
    """Of a term with several coefficients, or of the whole model."""
    values: dict[str, Any] = {"conclusion": Word("verdict", (claim.robustness.verdict,))}
    if claim.name:
        values |= {"predictor": Word("all_levels", (context.label(claim.name),)), "p": context.fit.terms[claim.name].p}
    else:
        values |= {"predictor": Word("whole_model"), "p": context.fit.p}
    if isinstance(influence.hc3_tests, JointTests):
        values["sturdy_p"] = _p_of(claim, influence.hc3_tests)
    if isinstance(influence.refit, Refit):
        values["refit_p"] = _p_of(claim, influence.refit.tests)
    return Row(values)


def _p_of(claim: Claim, tests: JointTests) -> float:
    return tests.terms[claim.name].p if claim.name else tests.overall.p
