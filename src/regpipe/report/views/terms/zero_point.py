"""Where the parts of products and powers are zero, which is where the tests of their lower terms hold."""

from dataclasses import dataclass

from regpipe.models.coding import Coding
from regpipe.report.context import FitContext
from regpipe.study.terms import Part

_POINTS = ("means", "zero", "reference_levels")


@dataclass(frozen=True)
class View:
    points: list[str]  # those of means, zero and reference_levels that apply to some part


def build(context: FitContext) -> View:
    applying = {_point_of(part, context.results.coding) for part in context.formula.multiplied}
    return View([point for point in _POINTS if point in applying])


def _point_of(part: Part, coding: Coding) -> str:
    if factor := coding.factors.get(part.variable):
        return "means" if factor.coding == "effects" else "reference_levels"
    return "means" if part in coding.centers else "zero"
