"""The tests that two slopes are equal."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.significance import Decision
from regpipe.probes.comparisons import Comparison, SlopeDifference
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.report.views.results.directions import direction


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    raw_direction: str  # of the first slope less the second: positive, negative or not_significant
    raw_statistics: Markup
    standardized_decision: Decision  # significant, not_significant or untested
    standardized_statistics: Markup


@dataclass(frozen=True)
class View:
    pair_count: int
    tested: list[Pair]  # the pairs that have a test, in the whole model
    differences: TidyTable  # a row for each pair, in each step that has both slopes


def build(context: FitContext) -> View | None:
    comparisons = context.results.probes.comparisons
    if not comparisons:
        return None
    style = numbers.style_for_estimates(step.raw for comparison in comparisons for step in comparison.steps)
    tested = [comparison for comparison in comparisons if numbers.known(comparison.final.raw.p)]
    rows = [_row(context, comparison, step) for comparison in comparisons for step in comparison.steps]
    return View(
        pair_count=len(comparisons),
        tested=[_pair(context, comparison, style) for comparison in tested],
        differences=TidyTable("comparisons", _columns(style), rows),
    )


def _pair(context: FitContext, comparison: Comparison, style: numbers.Style) -> Pair:
    final = comparison.final
    return Pair(
        first=context.label(comparison.first),
        second=context.label(comparison.second),
        raw_direction=direction(context, final.raw),
        raw_statistics=context.estimate(final.raw, style, "Δ*b*"),
        standardized_decision=context.decide(final.standardized.p),
        standardized_statistics=context.estimate(final.standardized, numbers.fixed, "Δβ"),
    )


def _columns(style: numbers.Style) -> list[Column]:
    raw = Word("raw")
    standardized = Word("standardized")
    return [
        Column("comparison"),
        Column("delta_b", style, group=raw),
        Column("se", style, group=raw),
        Column("t", numbers.statistic, group=raw),
        Column("p", numbers.p_value, group=raw),
        Column("delta_beta", numbers.fixed, group=standardized),
        Column("standardized_se", numbers.fixed, header=Word("se"), group=standardized),
        Column("standardized_t", numbers.statistic, header=Word("t"), group=standardized),
        Column("standardized_p", numbers.p_value, header=Word("p"), group=standardized),
    ]


def _row(context: FitContext, comparison: Comparison, step: SlopeDifference) -> Row:
    step_number = list(context.formula.blocks).index(step.block) + 1 if context.results.hierarchical else None
    values = {
        "comparison": Word("pair", (context.label(comparison.first), context.label(comparison.second), step_number)),
        "delta_b": step.raw.b,
        "se": step.raw.se,
        "t": step.raw.t,
        "p": step.raw.p,
        "delta_beta": step.standardized.b,
        "standardized_se": step.standardized.se,
        "standardized_t": step.standardized.t,
        "standardized_p": step.standardized.p,
    }
    return Row(values)
