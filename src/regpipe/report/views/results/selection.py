"""What each method of selection kept, and how far that can be trusted."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.records import Unavailable
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext, overall_test
from regpipe.report.views.results.stability import repeated_searches
from regpipe.selection.selected import Selection


@dataclass(frozen=True)
class Lowering:
    start: float
    end: float


@dataclass(frozen=True)
class Search:
    method: str  # a key of words.selection
    same_as: str | None  # an earlier method that arrived at the same model
    kept: list[str]
    keeps_every_term: bool
    statistics: Markup  # R², and the test of the model if it has one
    lowering: Lowering | None  # of the AIC or BIC, by a search that took steps


@dataclass(frozen=True)
class Repetition:
    method: str  # a key of words.selection
    same_model: float  # the share of resamples in which it found the same model
    corrected_r2: float


@dataclass(frozen=True)
class View:
    criterion: str  # aic, bic or p
    p_enter: float
    p_remove: float
    always: list[str]  # the terms that are never removed
    has_intercept: bool
    has_robust_errors: bool
    searches: list[Search]
    has_trace: bool  # whether some method goes step by step
    has_subsets: bool
    resamples: int
    repetitions: list[Repetition]  # of the searches in resamples
    not_repeated_reason: str | None  # why there are none, although the study asks for them


def build(context: FitContext) -> View | None:
    selections = context.results.others["selection"]
    rule = context.results.spec.selection
    if not selections or rule is None:
        return None
    repetitions = [
        Repetition(method, same_model=stability.same_model, corrected_r2=stability.corrected_r2)
        for method, stability in repeated_searches(context).items()
    ]
    return View(
        criterion=rule.criterion,
        p_enter=rule.p_enter,
        p_remove=rule.p_remove,
        always=context.labels(dict.fromkeys(context.formula.always)),
        has_intercept=context.formula.intercept,
        has_robust_errors=context.results.spec.errors != "classical",
        searches=[_search(context, method, selections) for method in selections],
        has_trace=any(selection.trace for selection in selections.values()),
        has_subsets="subsets" in selections,
        resamples=rule.resamples,
        repetitions=repetitions,
        not_repeated_reason=None if repetitions else _not_repeated_reason(context),
    )


def _search(context: FitContext, method: str, selections: dict[str, Selection]) -> Search:
    selection = selections[method]
    first_to_arrive = next(name for name, other in selections.items() if other.selected == selection.selected)
    statistics = [phrases.is_("*R*²", numbers.share(selection.fit.r2))]
    if numbers.known(selection.fit.p):
        statistics.append(overall_test(selection.fit))
    return Search(
        method=method,
        same_as=None if first_to_arrive == method else first_to_arrive,
        kept=context.labels(selection.selected),
        keeps_every_term=len(selection.selected) == len(context.formula.terms),
        statistics=Markup(", ").join(statistics),
        lowering=_lowering(selection),
    )


def _lowering(selection: Selection) -> Lowering | None:
    if not selection.trace or not selection.path or selection.fit.perfect:
        return None
    start, end = selection.trace[0].criterion, selection.trace[-1].criterion
    if start is None or end is None:  # selected by p values
        return None
    return Lowering(start, end)


def _not_repeated_reason(context: FitContext) -> str | None:
    stabilities = (context.results.others["stability"] or {}).values()
    return next((stability.reason for stability in stabilities if isinstance(stability, Unavailable)), None)
