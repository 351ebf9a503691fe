"""The figures of one fitted model, and of the steps between nested ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log, nan, pi

import numpy as np

from regpipe.inference.estimates import Inference, infer, quadratic_form
from regpipe.inference.records import Estimate, Reason, Test, inline
from regpipe.models.linear.least_squares import LEVERAGE_ONE, Solution, leverages, triangle
from regpipe.models.model import Model
from regpipe.numerics import distributions, moments
from regpipe.study.terms import Term


@dataclass(frozen=True)
class Coefficient(Estimate):
    beta: float | None = None
    zero_order: float | None = None
    partial: float | None = None
    part: float | None = None


@dataclass(frozen=True)
class TermTest:
    df: int
    df2: float
    f: float
    p: float
    pre: float
    sr2: float
    vif: float
    tolerance: float
    ss_sequential: float
    f_sequential: float
    p_sequential: float
    reasons: dict[str, Reason]
    correction: str | None = None

    @property
    def vif_per_df(self) -> float:
        return float(self.vif ** (1 / self.df))


@dataclass(frozen=True)
class Fit:
    n: int
    r: float
    r2: float
    adj_r2: float
    sigma: float
    cv: float
    f: float
    df1: int
    df2: float
    p: float
    f2: float
    df_residual: int
    ss_regression: float
    ss_residual: float
    ss_total: float
    aic: float
    bic: float
    step_aic: float
    press: float
    predicted_r2: float
    rmse: float
    mae: float
    perfect: bool
    coefficients: dict[str, Coefficient]
    terms: dict[str, TermTest]
    reasons: dict[str, Reason]
    r2_ci_low: float | None = None
    r2_ci_high: float | None = None
    correction: str | None = None

    def coefficients_of(self, term: str) -> list[str]:
        """The names of the coefficient of that name, or of its levels."""
        return [name for name in self.coefficients if name == term or name.startswith(f"{term}[")]


@dataclass(frozen=True)
class Change:
    """What some terms add to a model without them."""

    delta_r2: float
    pre: float
    f_change: float
    df_change: int
    df_error: float
    p_change: float
    reason: Reason | None = None


@dataclass(frozen=True)
class Step:
    block: str
    change: Change = inline()
    fit: Fit = inline()


def fit_terms(model: Model, terms: Sequence[Term]) -> Fit:
    system, solution = model.system, model.solve(terms)
    n, size, sse, total = system.n, len(solution.columns), solution.sse, model.total_ss
    df, basis = n - size, system.basis(solution)
    inference = infer(system, solution, model.alpha, basis=basis)
    overall = inference.joint(np.arange(int(model.formula.intercept), size))
    r2, sigma = max(0, 1 - sse / total), (sse / df) ** 0.5
    residuals, leverage = system.residuals(solution) * bool(sse), system.per_case(leverages(basis))
    del basis
    reasons = dict.fromkeys(["f", "p"], overall.reason) if overall.reason else {}
    aic = bic = step_aic = press = nan
    if system.is_sampled or not sse:
        reasons |= dict.fromkeys(
            ["aic", "bic", "step_aic", "f2"], Reason.SAMPLING_WEIGHTS if sse else Reason.PERFECT_FIT
        )
    else:
        log_weights = 0 if system.weights is None else float(np.log(system.per_case(system.weights)).sum())
        deviance = n * (log(2 * pi * sse / n) + 1) - log_weights
        aic, bic, step_aic = deviance + 2 * (size + 1), deviance + log(n) * (size + 1), n * log(sse / n) + 2 * size
    if leverage.max() < LEVERAGE_ONE:
        press = float(np.square(residuals / (1 - leverage)).sum())
    else:
        reasons |= dict.fromkeys(["press", "predicted_r2"], Reason.LEVERAGE_ONE)
    outcome_mean = moments.mean(system.unweighted(system.data[:, -1]), system.weights)
    typical_sigma = sigma / np.sqrt(system.typical_weight)
    return Fit(
        n=n,
        r=r2**0.5,
        r2=r2,
        adj_r2=1 - (1 - r2) * ((n - model.formula.intercept) / df),
        sigma=sigma,
        cv=float(typical_sigma / outcome_mean) if system.data[:, -1].min() >= 0 else nan,
        f=overall.statistic,
        df1=size - model.formula.intercept,
        df2=overall.df2 or inference.df,
        p=overall.p,
        f2=moments.ratio(total - sse, sse),
        df_residual=df,
        ss_regression=total - sse,
        ss_residual=sse,
        ss_total=total,
        aic=aic,
        bic=bic,
        step_aic=step_aic,
        press=press,
        predicted_r2=1 - press / total,
        rmse=float(typical_sigma * (df / n) ** 0.5),
        mae=moments.mean(np.abs(system.unweighted(residuals)), system.weights),
        perfect=not sse,
        coefficients=_coefficients(model, solution, inference),
        terms=_term_tests(model, terms, solution, inference),
        reasons=reasons,
        correction=overall.correction,
    )


def enter(model: Model) -> Fit:
    """All terms at once, with the interval of R²."""
    fit = fit_terms(model, model.formula.terms)
    obstacles = {
        Reason.PERFECT_FIT: fit.r2 > 1 - 1e-9,
        Reason.NO_INTERCEPT: not model.formula.intercept,
        Reason.ROBUST_ERRORS: model.system.errors != "classical",
    }
    if reason := next((reason for reason, applies in obstacles.items() if applies), None):
        reasons = fit.reasons | dict.fromkeys(["r2_ci_low", "r2_ci_high"], reason)
        return replace(fit, r2_ci_low=nan, r2_ci_high=nan, reasons=reasons)

    def bound(tail: float) -> float:
        def is_above(rho2: float) -> bool:
            return distributions.r2_cdf(fit.r2, rho2, fit.df1, fit.df_residual) <= tail

        return 0.0 if is_above(0) else distributions.first_true(is_above, 0, 1, steps=30)

    return replace(fit, r2_ci_low=bound(1 - model.alpha / 2), r2_ci_high=bound(model.alpha / 2))


def change(model: Model, smaller: Sequence[Term], larger: Sequence[Term]) -> Change:
    """Tested against the larger model's own error."""
    before, after = model.solve(smaller), model.solve(larger)
    added = np.flatnonzero(~np.isin(after.columns, before.columns))
    test, gain = infer(model.system, after, model.alpha).joint(added), _extra_ss(after, added)
    pre = moments.ratio(gain, before.sse)
    return Change(gain / model.total_ss, pre, test.statistic, len(added), test.df2 or 0, test.p, test.reason)


def cumulative_blocks(model: Model) -> dict[str, tuple[Term, ...]]:
    terms: tuple[Term, ...] = ()
    return {name: (terms := terms + block) for name, block in model.formula.blocks.items()}


def hierarchical(model: Model, full: Fit) -> list[Step]:
    blocks = cumulative_blocks(model)
    befores = [(), *blocks.values()]
    return [
        Step(name, change(model, before, terms), full if terms == model.formula.terms else fit_terms(model, terms))
        for (name, terms), before in zip(blocks.items(), befores, strict=False)
    ]


def _extra_ss(solution: Solution, positions: np.ndarray) -> float:
    return quadratic_form(solution.b[positions], solution.root[positions])


def _coefficients(model: Model, solution: Solution, inference: Inference) -> dict[str, Coefficient]:
    centered, total = model.centered_triangle(), model.total_ss
    coefficients = {}
    for position, index in enumerate(solution.columns):
        column, estimate = model.coding.columns[index], inference.coefficient(position)
        coefficient = Coefficient(**vars(estimate))
        if column.term:
            signed_root = estimate.b / float(np.linalg.norm(solution.root[position]))
            coefficient = replace(
                coefficient,
                beta=estimate.b * float(model.beta_scales[index]),
                zero_order=float(
                    centered[:, index] @ centered[:, -1] / np.linalg.norm(centered[:, index]) / total**0.5
                ),
                partial=signed_root / (signed_root**2 + solution.sse) ** 0.5 if solution.sse else nan,
                part=signed_root / total**0.5,
            )
        coefficients[column.name] = coefficient
    return coefficients


def inflation(model: Model, solution: Solution, positions: np.ndarray) -> float:
    """The generalised VIF of some of a solution's columns."""
    own = model.centered_triangle()[:, solution.columns[positions]]
    diagonals = [np.diag(triangle(block)) for block in (own, solution.root[positions].T)]
    return max(1.0, float(np.prod(diagonals[0] * diagonals[1]) ** 2))


def _term_tests(model: Model, terms: Sequence[Term], solution: Solution, inference: Inference) -> dict[str, TermTest]:
    system, df = model.system, model.system.n - len(solution.columns)
    sequential = np.square(triangle(system.r[:, [*solution.columns, -1]])[:, -1])
    owners = [model.coding.columns[index].term for index in solution.columns]
    tests = {}
    for term in terms:
        positions = np.flatnonzero([owner is term or owner == term for owner in owners])
        count, test, gain = len(positions), inference.joint(positions), _extra_ss(solution, positions)
        vif, ss = inflation(model, solution, positions), float(sequential[positions].sum())
        in_order = Test(reason=Reason.ROBUST_ERRORS if solution.sse else Reason.PERFECT_FIT)
        if system.errors == "classical" and solution.sse:
            f = ss / count / (solution.sse / df)
            in_order = Test(f, distributions.f_p(f, count, df))
        reasons = dict.fromkeys(["f", "p", "pre"], test.reason) if test.reason else {}
        reasons |= dict.fromkeys(["f_sequential", "p_sequential"], in_order.reason) if in_order.reason else {}
        tests[term.name] = TermTest(
            df=count,
            df2=test.df2 or inference.df,
            f=test.statistic,
            p=test.p,
            pre=gain / (gain + solution.sse) if solution.sse else nan,
            sr2=gain / model.total_ss,
            vif=vif,
            tolerance=1 / vif,
            ss_sequential=ss,
            f_sequential=in_order.statistic,
            p_sequential=in_order.p,
            reasons=reasons,
            correction=test.correction,
        )
    return tests
