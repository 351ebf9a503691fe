"""The sums of squares of a least-squares fit, and the figures that come from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log, nan, pi

import numpy as np

from regpipe.inference.estimates import Estimates
from regpipe.inference.records import Reason, Test
from regpipe.models.capabilities import Reporting
from regpipe.models.fit import Change, Coefficient, Fit, TermTest
from regpipe.models.linear.equation import Equation, extra_ss
from regpipe.models.linear.least_squares import LEVERAGE_ONE, LeastSquares, Solution
from regpipe.models.linear.standard_errors import estimates_of
from regpipe.models.wald import joint_tests, term_positions
from regpipe.numerics import distributions, moments
from regpipe.numerics.matrices import triangle
from regpipe.study.features import Feature, Support
from regpipe.study.terms import Term


@dataclass(frozen=True)
class _Information:
    aic: float = nan
    bic: float = nan
    step_aic: float = nan
    reason: Reason | None = None


def summarise(equation: Equation, terms: Sequence[Term], reporting: Reporting) -> Fit:
    system = equation.system
    solution = equation.solve(terms)
    basis = system.basis(solution)
    estimates = estimates_of(system, solution, basis=basis)
    leverage = system.leverages(basis)
    del basis  # as large as the data

    n = system.n
    size = len(solution.columns)
    df = n - size
    intercept = int(equation.formula.intercept)
    sse = solution.sse
    total = equation.total_ss
    r2 = max(0, 1 - sse / total)
    sigma = (sse / df) ** 0.5
    typical_sigma = sigma / np.sqrt(system.typical_weight)
    outcome_mean = moments.mean(system.outcome(), system.design.weights)
    residuals = system.residuals(solution) if sse else np.zeros(system.rows)

    tests = joint_tests(equation.coding, estimates)
    overall = tests.overall
    information = _information(system, solution, reporting.support)
    has_press = leverage.max() < LEVERAGE_ONE
    press = float(np.square(residuals / (1 - leverage)).sum()) if has_press else nan
    reasons = _reasons(["f", "p"], overall.reason)
    reasons |= _reasons(["aic", "bic", "step_aic", "f2"], information.reason)
    reasons |= _reasons(["press", "predicted_r2"], None if has_press else Reason.LEVERAGE_ONE)
    return Fit(
        n=n,
        r=r2**0.5,
        r2=r2,
        adj_r2=1 - (1 - r2) * ((n - intercept) / df),
        sigma=sigma,
        cv=float(typical_sigma / outcome_mean) if system.data[:, -1].min() >= 0 else nan,
        f=overall.statistic,
        df1=size - intercept,
        df2=overall.df2 or estimates.df,
        p=overall.p,
        f2=moments.ratio(total - sse, sse),
        df_residual=df,
        ss_regression=total - sse,
        ss_residual=sse,
        ss_total=total,
        aic=information.aic,
        bic=information.bic,
        step_aic=information.step_aic,
        press=press,
        predicted_r2=1 - press / total,
        rmse=float(typical_sigma * (df / n) ** 0.5),
        mae=moments.mean(np.abs(system.unweighted(residuals)), system.design.weights),
        perfect=not sse,
        coefficients=_coefficients(equation, solution, estimates, reporting),
        terms=_term_tests(equation, solution, estimates, tests.terms, reporting.support),
        reasons=reasons,
        correction=overall.correction,
    )


def with_r2_interval(fit: Fit, reporting: Reporting, *, intercept: bool) -> Fit:
    if fit.r2 > 1 - 1e-9:
        reason: Reason | None = Reason.PERFECT_FIT
    elif not intercept:
        reason = Reason.NO_INTERCEPT
    else:
        reason = reporting.support.obstacle(Feature.R2_INTERVAL)
    if reason:
        reasons = fit.reasons | _reasons(["r2_ci_low", "r2_ci_high"], reason)
        return replace(fit, r2_ci_low=nan, r2_ci_high=nan, reasons=reasons)
    tail = reporting.alpha / 2
    return replace(fit, r2_ci_low=_r2_bound(fit, 1 - tail), r2_ci_high=_r2_bound(fit, tail))


def change(equation: Equation, smaller: Sequence[Term], larger: Sequence[Term]) -> Change:
    before = equation.solve(smaller)
    after = equation.solve(larger)
    added = np.flatnonzero(~np.isin(after.columns, before.columns))
    test = estimates_of(equation.system, after).joint(added)
    gain = extra_ss(after, added)
    return Change(
        delta_r2=gain / equation.total_ss,
        pre=moments.ratio(gain, before.sse),
        f_change=test.statistic,
        df_change=len(added),
        df_error=test.df2 or 0,
        p_change=test.p,
        reason=test.reason,
    )


def _reasons(fields: list[str], reason: Reason | None) -> dict[str, Reason]:
    return dict.fromkeys(fields, reason) if reason else {}


def _r2_bound(fit: Fit, share_below: float) -> float:
    """The population value under which this share of samples would have a smaller R²."""

    def is_above(rho2: float) -> bool:
        return distributions.r2_cdf(fit.r2, rho2, fit.df1, fit.df_residual) <= share_below

    return 0.0 if is_above(0) else distributions.first_true(is_above, 0, 1, steps=30)


def _information(system: LeastSquares, solution: Solution, support: Support) -> _Information:
    if not solution.sse:
        return _Information(reason=Reason.PERFECT_FIT)
    if reason := support.obstacle(Feature.INFORMATION_CRITERIA):
        return _Information(reason=reason)
    n = system.n
    size = len(solution.columns)
    deviance = n * (log(2 * pi * solution.sse / n) + 1)
    if system.design.weights is not None:
        deviance -= float(np.log(system.per_case(system.design.weights)).sum())
    return _Information(
        aic=deviance + 2 * (size + 1),
        bic=deviance + log(n) * (size + 1),
        step_aic=n * log(solution.sse / n) + 2 * size,
    )


def _coefficients(
    equation: Equation, solution: Solution, estimates: Estimates, reporting: Reporting
) -> dict[str, Coefficient]:
    centered = equation.centered_triangle()
    root_total = equation.total_ss**0.5
    coefficients = {}
    for position, (name, estimate) in enumerate(estimates.coefficients(reporting.alpha).items()):
        column = solution.columns[position]
        if equation.coding.columns[column].term is None:
            coefficients[name] = Coefficient(**vars(estimate))
            continue
        signed_root = estimate.b / float(np.linalg.norm(solution.root[position]))  # of its extra sum of squares
        coefficients[name] = Coefficient(
            **vars(estimate),
            beta=estimate.b * float(reporting.beta_scales[column]),
            zero_order=float(centered[:, column] @ centered[:, -1] / np.linalg.norm(centered[:, column]) / root_total),
            partial=signed_root / (signed_root**2 + solution.sse) ** 0.5 if solution.sse else nan,
            part=signed_root / root_total,
        )
    return coefficients


def _term_tests(
    equation: Equation, solution: Solution, estimates: Estimates, tests: dict[str, Test], support: Support
) -> dict[str, TermTest]:
    system = equation.system
    total = equation.total_ss
    sequential = np.square(triangle(system.r[:, [*solution.columns, -1]])[:, -1])
    terms = {}
    for name, positions in term_positions(equation.coding, estimates).items():
        test = tests[name]
        gain = extra_ss(solution, positions)
        vif = equation.inflation(solution, positions)
        ss_sequential = float(sequential[positions].sum())
        in_order = _sequential_test(system, solution, ss_sequential, len(positions), support)
        reasons = _reasons(["f", "p", "pre"], test.reason) | _reasons(["f_sequential", "p_sequential"], in_order.reason)
        terms[name] = TermTest(
            df=len(positions),
            df2=test.df2 or estimates.df,
            f=test.statistic,
            p=test.p,
            pre=gain / (gain + solution.sse) if solution.sse else nan,
            sr2=gain / total,
            vif=vif,
            tolerance=1 / vif,
            ss_sequential=ss_sequential,
            f_sequential=in_order.statistic,
            p_sequential=in_order.p,
            reasons=reasons,
            correction=test.correction,
        )
    return terms


def _sequential_test(system: LeastSquares, solution: Solution, ss: float, count: int, support: Support) -> Test:
    if not solution.sse:
        return Test(reason=Reason.PERFECT_FIT)
    if reason := support.obstacle(Feature.SEQUENTIAL_F):
        return Test(reason=reason)
    df = system.n - len(solution.columns)
    f = ss / count / (solution.sse / df)
    return Test(f, distributions.f_p(f, count, df))
