"""The strongest significant slope, as a difference between two cases."""

from dataclasses import dataclass
from math import exp, log

from markupsafe import Markup

from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.views.results.equation import shows_equation
from regpipe.study.expressions.tree import Call, names_in
from regpipe.study.terms import Term

_LARGEST_EXPONENT = 700  # beyond it, exp overflows


@dataclass(frozen=True)
class Difference:
    predictor: str
    step: str  # between the two cases on the predictor: doubling (under a log), point (of a scale) or unit
    outcome: str
    size: Markup  # of the predicted difference, without its sign
    unit: str  # of that size: percent (under a log), points (of a scale) or units
    is_higher: bool  # whether the case that is higher on the predictor is predicted to be higher
    predictor_is_z: bool  # so that its unit is a standard deviation
    outcome_is_z: bool


@dataclass(frozen=True)
class View:
    difference: Difference | None  # none with no significant slope, or where the comparison would be false
    has_several_predictors: bool
    equation_follows: bool


def build(context: FitContext) -> View | None:
    if not context.options.full or context.fit.perfect:
        return None
    strongest = context.results.pooled_findings.strongest
    return View(
        difference=_difference(context, strongest) if strongest else None,
        has_several_predictors=len(context.formula.predictors) > 1,
        equation_follows=shows_equation(context),
    )


def _difference(context: FitContext, term: Term) -> Difference | None:
    predictor = term.parts[0]
    outcome = context.formula.outcome
    if "sqrt" in (predictor.transform, outcome.transform) or _moves_with_another(context, predictor.variable):
        return None
    scales = context.described.scales
    change = context.fit.coefficients[term.name].b
    if predictor.transform:
        step = "doubling"
        change *= log(2)
    else:
        step = "point" if predictor.variable in scales else "unit"
    if outcome.transform:
        unit = "percent"
        size = numbers.amount(100 * abs(exp(min(change, _LARGEST_EXPONENT)) - 1))
    else:
        unit = "points" if outcome.variable in scales else "units"
        style = numbers.amount if predictor.transform else context.coefficient_style
        size = style(abs(change))
    return Difference(
        predictor=context.label(predictor.variable),
        step=step,
        outcome=context.label(outcome.variable),
        size=size,
        unit=unit,
        is_higher=change > 0,
        predictor_is_z=step == "unit" and _is_z_score(context, predictor.variable),
        outcome_is_z=unit == "units" and _is_z_score(context, outcome.variable),
    )


def _is_z_score(context: FitContext, name: str) -> bool:
    described = context.described
    made = described.computations.get(name)
    if made is None or described.changes[name].recode:
        return False
    return isinstance(made.expression, Call) and made.expression.function == "z"


def _moves_with_another(context: FitContext, name: str) -> bool:
    """No two cases differ in age and are alike in a square that was computed from it."""
    sources: dict[str, set[str]] = {}
    for computed, made in context.described.computations.items():
        inputs = names_in(made.expression)
        sources[computed] = {source for other in inputs for source in sources.get(other, {other})}
    own = sources.get(name, {name})
    others = (other for other in context.formula.predictors if other != name)
    return any(not own.isdisjoint(sources.get(other, {other})) for other in others)
