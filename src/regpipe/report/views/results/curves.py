"""The fitted curve of each predictor that has a power or a transform."""

from dataclasses import dataclass

from regpipe.inference.significance import Decision
from regpipe.probes import curves
from regpipe.report.context import FitContext

_MOST_TURNS = 4


@dataclass(frozen=True)
class Turn:
    is_maximum: bool  # otherwise a minimum
    at: float  # the value of the predictor
    predicted: float  # the outcome there
    is_observed: bool  # whether it lies within the data


@dataclass(frozen=True)
class Curve:
    key: str  # of its figure
    label: str
    lacking: list[str]  # the lower terms without which its shape is imposed
    turns: list[Turn]  # at most four; none where its shape is imposed
    turns_are_doubtful: bool  # whether it has turns although no power is significant
    has_band: bool  # whether the figure shows a confidence interval
    marks_turn: bool  # whether the figure shows a turning point


@dataclass(frozen=True)
class View:
    outcome: str
    level: str  # of confidence, as in 95%
    has_several_predictors: bool
    curves: list[Curve]


def build(context: FitContext) -> View | None:
    fitted = context.results.probes.curves
    if not context.options.full or not fitted:
        return None
    return View(
        outcome=context.outcome,
        level=context.level,
        has_several_predictors=len(context.formula.predictors) > 1,
        curves=[_curve(context, number, name, curve) for number, (name, curve) in enumerate(fitted.items(), 1)],
    )


def _curve(context: FitContext, number: int, variable: str, curve: curves.Curve) -> Curve:
    incomplete = context.formula.incomplete_powers(variable)
    points = [] if incomplete else curve.turning_points[:_MOST_TURNS]
    return Curve(
        key=f"curve-{number}",
        label=context.label(variable),
        lacking=context.labels(context.formula.lacking(incomplete[0])) if incomplete else [],
        turns=[_turn(point) for point in points],
        turns_are_doubtful=bool(points) and _curvature_is_not_significant(context, variable),
        has_band=curve.has_band,
        marks_turn=any(point.observed for point in curve.turning_points),
    )


def _turn(point: curves.TurningPoint) -> Turn:
    return Turn(is_maximum=point.maximum, at=point.at, predicted=point.fitted, is_observed=point.observed)


def _curvature_is_not_significant(context: FitContext, variable: str) -> bool:
    """Some power of the variable has a test, and none is significant."""
    products = (term for term in context.formula.terms if len(term.parts) > 1)
    powers = (term for term in products if all(part.variable == variable for part in term.parts))
    decisions = {context.decide(context.fit.terms[power.name].p) for power in powers}
    return Decision.NOT_SIGNIFICANT in decisions and Decision.SIGNIFICANT not in decisions
