"""How far the predictors overlap."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.diagnostics.residual_plots import MOST_PANELS
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.verdicts import predictors
from regpipe.verdicts.checks import Status

_MOST_PAIRS = 3
_VIF_FOR_FOUR_DECIMALS = 100
_VIF_BEYOND_FOUR_DECIMALS = 10_000


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    r: float


@dataclass(frozen=True)
class Pairs:
    count: int
    closest: list[Pair]
    lists_all: bool  # whether `closest` holds every one


@dataclass(frozen=True)
class View:
    is_passed: bool
    largest_vif: float
    most_inflated: str  # the term that has it
    tolerance: Markup | None  # of that term; None under .0001
    serious_cutoff: int  # of the VIF
    serious: list[str]  # the terms above it
    notable_cutoff: int
    notable: list[str]  # the other terms above that
    structural: list[str]  # the terms that only products or powers inflate
    largest_index: float  # of the condition indices
    index_cutoff: int
    proportion_cutoff: float  # of the variance proportions
    entangled: list[str]  # the coefficients of a near dependence
    is_harmless_dependence: bool  # whether those cutoffs are passed, but by no overlap of predictors
    correlation_cutoff: float
    high_pairs: Pairs | None  # predictors that correlate above it
    other_pairs: Pairs | None  # those that only correlate more than any does with the outcome
    has_figure: bool
    has_generalized_vifs: bool  # whether some term has several columns
    plotted_terms: int | None  # how many, where not all are


def build(context: FitContext) -> View | None:
    results = context.results
    check = results.checks.get("collinearity")
    if check is None:
        return None
    found = check.findings
    vifs = {name: term.vif_per_df for name, term in context.fit.terms.items()}
    most_inflated = max(vifs, key=lambda name: vifs[name])
    term_count = len(context.formula.terms)
    return View(
        is_passed=check.status == Status.PASSED,
        largest_vif=vifs[most_inflated],
        most_inflated=context.label(most_inflated),
        tolerance=_tolerance(vifs[most_inflated]),
        serious_cutoff=predictors.SERIOUS_VIF,
        serious=context.labels(found.get("serious_vif", [])),
        notable_cutoff=predictors.NOTABLE_VIF,
        notable=context.labels(found.get("notable_vif", [])),
        structural=context.labels(found.get("structural_vif", [])),
        largest_index=results.diagnosis.tests.collinearity.condition_indices[-1],
        index_cutoff=predictors.CONDITION_INDEX,
        proportion_cutoff=predictors.VARIANCE_PROPORTION,
        entangled=context.labels(dict.fromkeys(found.get("condition", []))),
        is_harmless_dependence="harmless_condition" in found,
        correlation_cutoff=predictors.HIGH_CORRELATION,
        high_pairs=_pairs(context, [pair for pair in results.notable_pairs if pair.high]),
        other_pairs=_pairs(context, [pair for pair in results.notable_pairs if not pair.high]),
        has_figure="collinearity" in context.charts,
        has_generalized_vifs=context.fit.df1 > term_count,
        plotted_terms=MOST_PANELS if term_count > MOST_PANELS else None,
    )


def _tolerance(vif: float) -> Markup | None:
    if vif < _VIF_FOR_FOUR_DECIMALS:
        return numbers.bounded(1 / vif)
    if vif < _VIF_BEYOND_FOUR_DECIMALS:
        return numbers.bounded(1 / vif, 4)
    return None


def _pairs(context: FitContext, pairs: list[predictors.Pair]) -> Pairs | None:
    if not pairs:
        return None
    closest = [Pair(context.label(pair.first), context.label(pair.second), pair.r) for pair in pairs[:_MOST_PAIRS]]
    return Pairs(count=len(pairs), closest=closest, lists_all=len(pairs) <= _MOST_PAIRS)
