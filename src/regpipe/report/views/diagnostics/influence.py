"""Outliers, influential cases, and the model without them."""

from dataclasses import dataclass
from functools import partial

from regpipe.diagnostics.influence import Influence
from regpipe.inference.records import Reason, Unavailable
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.report.views.checks import ShownTest, shown_test

_MEASURE_OF_RULE = {
    "outliers": "studentized",
    "leverage_2x": "leverage",
    "leverage_3x": "leverage",
    "mahalanobis": "mahalanobis",
    "cooks_over_1": "cooks",
    "cooks_4_over_n": "cooks",
    "dfbetas": "dfbetas",
    "dffits": "dffits",
}
_DECIMALS_OF_TINY_LEVERAGE = 7


@dataclass(frozen=True)
class LargestResidual:
    case: str
    studentized: float
    reason: str | None  # why it has no test
    is_outlier: bool
    p: float  # with Bonferroni's correction


@dataclass(frozen=True)
class WithoutCases:
    r2: float
    is_perfect: bool
    changed: list[str]  # the terms whose conclusion changes
    overall_changes: bool  # whether the decision about the whole model does
    overall: ShownTest


@dataclass(frozen=True)
class View:
    r2: float
    largest_residual: LargestResidual | None
    listed_count: int  # of the most influential cases
    cooks_over_1: int  # the number of such cases
    leverage_1: int  # likewise
    refit: WithoutCases | None  # the model without its most influential cases
    no_refit_reason: str | None
    has_case_file: bool  # whether cases.csv is written
    flags: TidyTable  # the cases past each cutoff
    influential: TidyTable


def build(context: FitContext) -> View | None:
    influence = context.results.influence
    if isinstance(influence, Unavailable):
        return None
    largest_residual = _largest_residual(context, influence)
    has_outlier_test = largest_residual is not None and not largest_residual.reason
    return View(
        r2=context.fit.r2,
        largest_residual=largest_residual,
        listed_count=len(influence.most_influential),
        cooks_over_1=influence.counts["cooks_over_1"],
        leverage_1=influence.counts["leverage_1"],
        refit=_without_cases(context, influence),
        no_refit_reason=influence.refit.reason if isinstance(influence.refit, Unavailable) else None,
        has_case_file=context.options.case_data,
        flags=_flags(influence, has_outlier_test=has_outlier_test, has_intercept=context.formula.intercept),
        influential=_influential(influence),
    )


def _largest_residual(context: FitContext, influence: Influence) -> LargestResidual | None:
    outlier = influence.outlier
    if isinstance(outlier, Unavailable):
        return None
    return LargestResidual(
        case=outlier.case,
        studentized=outlier.studentized,
        reason=outlier.reason,
        is_outlier=context.is_significant(outlier.bonferroni_p),
        p=outlier.bonferroni_p,
    )


def _without_cases(context: FitContext, influence: Influence) -> WithoutCases | None:
    refit = influence.refit
    if isinstance(refit, Unavailable):
        return None
    changed = [
        claim.name
        for claim in context.results.whole_sample_claims
        if claim.name and claim.robustness.alternatives.get("refit") in ("fragile", "borderline")
    ]
    return WithoutCases(
        r2=refit.r2,
        is_perfect=refit.overall.reason == Reason.PERFECT_FIT,
        changed=context.labels(changed),
        overall_changes="overall_changes" in context.results.checks["influence"].findings,
        overall=shown_test(context, refit.overall),
    )


def _flags(influence: Influence, *, has_outlier_test: bool, has_intercept: bool) -> TidyTable:
    measures = dict(_MEASURE_OF_RULE)
    if not has_outlier_test:
        del measures["outliers"]
    if not has_intercept:
        del measures["mahalanobis"]
    cutoffs = influence.cutoffs
    columns = [
        Column("measure"),
        Column("rule"),
        Column("cutoff", numbers.style_for([cutoffs["cooks_4_over_n"], cutoffs["leverage_2x"]])),
        Column("cases", numbers.count),
    ]
    rows = []
    for rule, measure in measures.items():
        cells = {
            "measure": Word(measure),
            "rule": Word(f"rule_{rule}"),
            "cutoff": cutoffs[rule],
            "cases": influence.counts[rule],
        }
        rows.append(Row(cells))
    return TidyTable("flags", columns, rows)


def _influential(influence: Influence) -> TidyTable:
    cases = influence.most_influential
    decimals = numbers.style_for(case.leverage for case in cases).decimals or _DECIMALS_OF_TINY_LEVERAGE
    columns = [
        Column("case"),
        Column("cooks_d", numbers.amount),
        Column("leverage", partial(numbers.bounded, decimals=decimals)),
        Column("studentized", numbers.fixed),
        Column("mahalanobis", numbers.fixed),
        Column("dffits", numbers.amount),
        Column("largest_dfbetas", numbers.amount),
    ]
    return TidyTable("influential", columns, [Row(vars(case)) for case in cases])
