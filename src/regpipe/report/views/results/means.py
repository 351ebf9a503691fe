"""The mean of the outcome in each category, and which categories differ."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.significance import Decision
from regpipe.probes.means import PairwiseDifference
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable

_MOST_DIFFERENCES = 4


@dataclass(frozen=True)
class Difference:
    first: str  # a level
    second: str  # a later level
    second_is_higher: bool
    size: Markup  # without its sign
    test: Markup
    corrected_p: float  # by Holm's method


@dataclass(frozen=True)
class Factor:
    label: str
    only_pair: Difference | None  # where it has two levels
    tested_count: int  # of its pairs of levels
    has_untested: bool
    significant_count: int
    clearest: list[Difference]  # at most four significant ones
    omits_significant: bool  # whether there are more than those


@dataclass(frozen=True)
class View:
    outcome: str
    is_adjusted: bool  # whether the model has other predictors
    factors: list[Factor]  # the categorical predictors for which some difference has a test
    means: TidyTable


def build(context: FitContext) -> View | None:
    probes = context.results.probes
    if not context.options.full or not probes.marginal_means:
        return None
    style = numbers.style_for(mean.se for means in probes.marginal_means.values() for mean in means.values())
    factors = [_factor(context, name, pairs, style) for name, pairs in probes.pairwise.items()]
    return View(
        outcome=context.outcome,
        is_adjusted=len(context.formula.predictors) > 1,
        factors=[factor for factor in factors if factor.tested_count],
        means=_table(context, style),
    )


def _factor(context: FitContext, name: str, pairs: list[PairwiseDifference], style: numbers.Style) -> Factor:
    tested = [pair for pair in pairs if context.decide(pair.p_holm) != Decision.UNTESTED]
    significant = [pair for pair in tested if context.is_significant(pair.p_holm)]
    significant.sort(key=lambda pair: pair.p_holm)
    return Factor(
        label=context.label(name),
        only_pair=_difference(pairs[0], style) if len(pairs) == 1 else None,
        tested_count=len(tested),
        has_untested=len(tested) < len(pairs),
        significant_count=len(significant),
        clearest=[_difference(pair, style) for pair in significant[:_MOST_DIFFERENCES]],
        omits_significant=len(significant) > _MOST_DIFFERENCES,
    )


def _difference(pair: PairwiseDifference, style: numbers.Style) -> Difference:
    estimate = pair.estimate
    return Difference(
        first=pair.first,
        second=pair.second,
        second_is_higher=estimate.b > 0,
        size=style(abs(estimate.b)),
        test=phrases.t_test(estimate.t, estimate.df, estimate.p),
        corrected_p=pair.p_holm,
    )


def _table(context: FitContext, style: numbers.Style) -> TidyTable:
    columns = [
        Column("category"),
        Column("mean", style),
        Column("se", style),
        Column("interval", style, header=context.interval_header),
    ]
    rows = []
    for name, means in context.results.probes.marginal_means.items():
        rows.append(Row({"category": context.label(name)}))
        for level, mean in means.items():
            values = {"category": level, "mean": mean.mean, "se": mean.se, "interval": (mean.ci_low, mean.ci_high)}
            rows.append(Row(values, indented=True))
    return TidyTable("means", columns, rows)
