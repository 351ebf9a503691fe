"""The cases that matter most to a model, and the model without three of them."""

from dataclasses import dataclass, replace
from math import nan

import numpy as np

from regpipe.data.sample.cases import Cases
from regpipe.diagnostics.linear.cases import CaseDiagnostics, case_diagnostics
from regpipe.inference.records import Estimate, Reason, Unavailable, hidden
from regpipe.models.linear import refits
from regpipe.models.linear.equation import equation_of
from regpipe.models.linear.least_squares import LEVERAGE_ONE
from regpipe.models.linear.refits import Refit
from regpipe.models.model import Model
from regpipe.models.wald import JointTests
from regpipe.numerics import distributions
from regpipe.numerics.clouds import Axis, Cloud, cloud
from regpipe.study.features import Feature

MOST_INFLUENTIAL = 3
_MAHALANOBIS_ALPHA = 0.001


@dataclass(frozen=True)
class Outlier:
    case: str
    row: int
    studentized: float
    df: int
    bonferroni_p: float
    reason: Reason | None = None


@dataclass(frozen=True)
class InfluentialCase:
    case: str
    row: int
    cooks_d: float
    leverage: float
    studentized: float
    mahalanobis: float
    dffits: float
    largest_dfbetas: float


@dataclass(frozen=True)
class Influence:
    outlier: Outlier | Unavailable
    most_influential: list[InfluentialCase]
    without_most_influential: dict[str, float] | Unavailable
    refit: Refit | Unavailable
    hc3: dict[str, Estimate] | Unavailable  # by leaving out whole clusters, where errors are clustered
    hc3_tests: JointTests | Unavailable
    counts: dict[str, int]
    cutoffs: dict[str, float]
    removed: list[int] = hidden()  # the positions of the most influential cases
    leverage_plot: Cloud = hidden()
    cooks_plot: Cloud = hidden()


def influence(model: Model, cases: Cases) -> Influence | Unavailable:
    equation = equation_of(model.fitted)
    if not equation.system.full.sse:
        return Unavailable(Reason.PERFECT_FIT)
    counts = model.design.counts
    sturdy = refits.with_sturdy_errors(equation, model.alpha)
    measures = case_diagnostics(model)
    largest_dfbetas = np.maximum(measures.dfbetas.max(axis=1), -measures.dfbetas.min(axis=1))
    measures = replace(measures, dfbetas=np.empty(0))  # makes room for the refit
    rules = _rules(model, measures, largest_dfbetas)
    top = _largest(measures.cooks_d, MOST_INFLUENTIAL, counts)
    refit = refits.without_cases(equation, top, model.alpha)
    leverage_plot, cooks_plot = _plots(measures, cases, counts)
    return Influence(
        outlier=_outlier(measures, cases, model),
        most_influential=[_influential_case(case, cases, measures, largest_dfbetas) for case in top],
        without_most_influential=_coefficients_of(refit),
        refit=refit,
        hc3=sturdy.coefficients if isinstance(sturdy, Refit) else sturdy,
        hc3_tests=sturdy.tests if isinstance(sturdy, Refit) else sturdy,
        counts={name: _cases_where(values > cutoff, counts) for name, (values, cutoff) in rules.items()},
        cutoffs={name: cutoff for name, (_, cutoff) in rules.items()},
        removed=top,
        leverage_plot=leverage_plot,
        cooks_plot=cooks_plot,
    )


def _rules(model: Model, measures: CaseDiagnostics, largest_dfbetas: np.ndarray) -> dict[str, tuple[np.ndarray, float]]:
    """Each measure, with the cut-off above which a case is counted."""
    n = model.cases
    size = len(model.coding.columns)
    tests_outliers = model.support.allows(Feature.OUTLIER_TEST)
    outlyingness = np.abs(measures.studentized) if tests_outliers else np.zeros(model.rows)
    return {
        "outliers": (outlyingness, distributions.t_critical(model.alpha / n, n - size - 1)),
        "leverage_2x": (measures.leverage, 2 * size / n),
        "leverage_3x": (measures.leverage, 3 * size / n),
        "leverage_1": (measures.leverage, LEVERAGE_ONE),
        "mahalanobis": (measures.mahalanobis, distributions.chi2_critical(_MAHALANOBIS_ALPHA, size - 1)),
        "cooks_over_1": (measures.cooks_d, 1.0),
        "cooks_4_over_n": (measures.cooks_d, 4 / n),
        "dfbetas": (largest_dfbetas, 2 / n**0.5),
        "dffits": (np.abs(measures.dffits), 2 * (size / n) ** 0.5),
    }


def _influential_case(
    case: int, cases: Cases, measures: CaseDiagnostics, largest_dfbetas: np.ndarray
) -> InfluentialCase:
    return InfluentialCase(
        case=cases.name(case),
        row=cases.row(case),
        cooks_d=float(measures.cooks_d[case]),
        leverage=float(measures.leverage[case]),
        studentized=float(measures.studentized[case]),
        mahalanobis=float(measures.mahalanobis[case]),
        dffits=float(measures.dffits[case]),
        largest_dfbetas=float(largest_dfbetas[case]),
    )


def _coefficients_of(refit: Refit | Unavailable) -> dict[str, float] | Unavailable:
    if isinstance(refit, Unavailable):
        return refit
    return {name: estimate.b for name, estimate in refit.coefficients.items()}


def _plots(measures: CaseDiagnostics, cases: Cases, counts: np.ndarray | None) -> tuple[Cloud, Cloud]:
    """Of the residuals by leverage, and of Cook's distances by row. A case of leverage 1 has neither."""
    is_known = measures.leverage < LEVERAGE_ONE
    known = slice(None) if is_known.all() else is_known  # a slice copies nothing
    counts = None if counts is None else counts[known]
    by_leverage = cloud(Axis(measures.leverage[known]), Axis(np.nan_to_num(measures.studentized[known])), counts)
    by_row = cloud(Axis(cases.rows[known] + 1.0), Axis(measures.cooks_d[known]), counts)
    return by_leverage, by_row


def _cases_where(chosen: np.ndarray, counts: np.ndarray | None) -> int:
    return int(chosen.sum() if counts is None else counts[chosen].sum())


def _largest(values: np.ndarray, count: int, counts: np.ndarray | None = None) -> list[int]:
    """A row is listed once for each of its cases. Ties go to the earlier case, and NaN is never chosen."""
    rest = np.nan_to_num(values, nan=-1)
    chosen: list[int] = []
    while len(chosen) < count and rest.max() >= 0:
        row = int((rest >= rest.max() * (1 - 1e-11)).argmax())
        cases_in_row = 1 if counts is None else int(counts[row])
        chosen += [row] * min(cases_in_row, count - len(chosen))
        rest[row] = -1
    return chosen


def _outlier(measures: CaseDiagnostics, cases: Cases, model: Model) -> Outlier | Unavailable:
    df = model.cases - len(model.coding.columns) - 1
    if df < 1:
        return Unavailable(Reason.TOO_FEW_CASES)
    (worst,) = _largest(np.abs(measures.studentized), 1)
    t = float(measures.studentized[worst])
    reason = model.support.obstacle(Feature.OUTLIER_TEST)
    p = nan if reason else min(1.0, model.cases * float(distributions.t_p(t, df)))
    return Outlier(case=cases.name(worst), row=cases.row(worst), studentized=t, df=df, bonferroni_p=p, reason=reason)
