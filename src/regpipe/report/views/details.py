"""The appendix of one fitted model: its analysis of variance, collinearity and pairwise differences."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from regpipe.inference.records import Reason
from regpipe.probes.means import PairwiseDifference
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word

_MOST_PAIRS = 28
_CONDITION_INDICES = 3


@dataclass(frozen=True)
class View:
    outcome: str
    aic: float
    bic: float
    no_aic_reason: str | None
    no_interval_reason: str | None  # why R² has no interval
    has_robust_errors: bool
    has_intercept: bool
    has_several_terms: bool
    has_wide_terms: bool  # with several columns
    anova: TidyTable
    collinearity: TidyTable | None
    pairwise: TidyTable | None  # for the predictors with three levels or more
    pairs_shown: int | None  # where a predictor has more than are shown


def build(context: FitContext) -> View:
    fit = context.fit
    has_robust_errors = context.results.spec.errors != "classical"
    lacks_interval = not numbers.known(fit.r2_ci_low) and not fit.perfect
    pairwise = {name: pairs for name, pairs in context.results.probes.pairwise.items() if len(pairs) > 1}
    return View(
        outcome=context.outcome,
        aic=fit.aic,
        bic=fit.bic,
        no_aic_reason=None if numbers.known(fit.aic) else fit.reasons.get("aic", Reason.UNDEFINED),
        no_interval_reason=fit.reasons.get("r2_ci_low", Reason.UNDEFINED) if lacks_interval else None,
        has_robust_errors=has_robust_errors,
        has_intercept=context.formula.intercept,
        has_several_terms=len(fit.terms) > 1,
        has_wide_terms=fit.df1 > len(fit.terms),
        anova=_anova(context, with_tests=not has_robust_errors),
        collinearity=_collinearity(context) if fit.df1 > 1 else None,
        pairwise=_pairwise(context, pairwise) if pairwise else None,
        pairs_shown=_MOST_PAIRS if any(len(pairs) > _MOST_PAIRS for pairs in pairwise.values()) else None,
    )


def _anova(context: FitContext, with_tests: bool) -> TidyTable:
    fit = context.fit
    style = numbers.style_for([fit.ss_residual / fit.df_residual or fit.ss_total])
    columns = [Column("source"), Column("ss", style), Column("df", numbers.degrees), Column("ms", style)]
    if with_tests:
        columns += [Column("f", numbers.statistic), Column("p", numbers.p_value)]
    rows = [Row(_source(Word("regression"), fit.ss_regression, fit.df1) | {"f": fit.f, "p": fit.p})]
    if len(fit.terms) > 1:
        for name, term in fit.terms.items():
            test = {"f": term.f_sequential, "p": term.p_sequential}
            rows.append(Row(_source(context.label(name), term.ss_sequential, term.df) | test, indented=True))
    rows.append(Row(_source(Word("residual"), fit.ss_residual, fit.df_residual)))
    rows.append(Row({"source": Word("total"), "ss": fit.ss_total, "df": fit.df1 + fit.df_residual}))
    return TidyTable("anova", columns, rows)


def _source(name: str | Word, sum_of_squares: float, df: int) -> dict[str, Any]:
    return {"source": name, "ss": sum_of_squares, "df": df, "ms": sum_of_squares / df}


def _collinearity(context: FitContext) -> TidyTable:
    collinearity = context.results.diagnosis.tests.collinearity
    dimensions = range(len(collinearity.condition_indices))[-_CONDITION_INDICES:]
    columns = [Column("predictor"), Column("vif", numbers.fixed), Column("tolerance", numbers.share)]
    for dimension in dimensions:
        index = numbers.fixed(collinearity.condition_indices[dimension], 1)
        columns.append(Column(str(dimension), numbers.bounded, header=index, group=Word("proportion")))

    def proportions(coefficient: str) -> dict[str, Any]:
        shares = collinearity.variance_proportions[coefficient]
        by_dimension = {str(dimension): shares[dimension] for dimension in dimensions}
        return {"predictor": context.label(coefficient), **by_dimension}

    rows = []
    for term, coded in groupby(context.results.coding.columns, lambda column: column.term):
        coefficients = [proportions(column.name) for column in coded]
        if term is None:
            rows += [Row(values) for values in coefficients]
            continue
        test = context.fit.terms[term.name]
        if test.df == 1:
            rows += [Row(values | {"vif": test.vif, "tolerance": test.tolerance}) for values in coefficients]
        else:
            vif = test.vif_per_df
            rows.append(Row({"predictor": context.label(term), "vif": vif, "tolerance": 1 / vif}))
            rows += [Row(values, indented=True) for values in coefficients]
    return TidyTable("collinearity-table", columns, rows)


def _pairwise(context: FitContext, pairwise: dict[str, list[PairwiseDifference]]) -> TidyTable:
    style = numbers.style_for_estimates(pair.estimate for pairs in pairwise.values() for pair in pairs)
    columns = [
        Column("comparison"),
        Column("difference", style),
        Column("se", style),
        Column("t", numbers.statistic),
        Column("p", numbers.p_value),
    ]
    rows = []
    for name, pairs in pairwise.items():
        rows.append(Row({"comparison": context.label(name)}))
        for pair in _clearest(pairs):
            values = {
                "comparison": f"{pair.second} − {pair.first}",
                "difference": pair.estimate.b,
                "se": pair.estimate.se,
                "t": pair.estimate.t,
                "p": pair.p_holm,
            }
            rows.append(Row(values, indented=True))
    return TidyTable("pairwise", columns, rows)


def _clearest(pairs: list[PairwiseDifference]) -> list[PairwiseDifference]:
    if len(pairs) <= _MOST_PAIRS:
        return pairs
    return sorted(pairs, key=lambda pair: pair.estimate.p)[:_MOST_PAIRS]
