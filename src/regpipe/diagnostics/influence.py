"""How much each case matters, in closed form, and the model without the three that matter most."""

from dataclasses import dataclass, replace
from math import nan

import numpy as np

from regpipe.data.sample.cases import Cases
from regpipe.diagnostics.residuals import Residuals
from regpipe.inference.records import Estimate, Reason, Unavailable, hidden
from regpipe.models.linear import refits
from regpipe.models.linear.least_squares import LEVERAGE_ONE, blocks
from regpipe.models.linear.refits import JointTests, Refit
from regpipe.models.model import Model
from regpipe.numerics import distributions
from regpipe.numerics.clouds import Axis, Cloud, cloud

MOST_INFLUENTIAL = 3
_MAHALANOBIS_ALPHA = 0.001


@dataclass(frozen=True)
class CaseDiagnostics:
    """One entry for each analysed case. A case with leverage 1 has NaN wherever it would be left out."""

    fitted: np.ndarray
    residual: np.ndarray
    studentized: np.ndarray
    leverage: np.ndarray
    mahalanobis: np.ndarray
    cooks_d: np.ndarray
    dffits: np.ndarray
    dfbetas: np.ndarray  # a column for each coefficient

    def columns(self, coefficients: list[str]) -> dict[str, np.ndarray]:
        measures = {name: values for name, values in vars(self).items() if name != "dfbetas"}
        return measures | {f"dfbetas_{name}": own for name, own in zip(coefficients, self.dfbetas.T, strict=True)}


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


def case_diagnostics(model: Model) -> CaseDiagnostics:
    residuals = Residuals(model)
    system, leverage = residuals.system, residuals.leverage.clip(max=1)
    e = residuals.weighted if system.counts is None else residuals.raw
    n, size, sse = system.n, system.size, system.full.sse or nan
    rest = np.where(leverage < LEVERAGE_ONE, 1 - leverage, nan)
    deleted = e / rest
    # Where one case holds all the error, its studentized residual is as large as rounding allows.
    sigma_without = np.sqrt(np.maximum(sse - e * deleted, 1e-15 * sse) / (n - size - 1 or nan))
    studentized = e / (sigma_without * np.sqrt(rest))
    directions = system.full.root / np.linalg.norm(system.full.root, axis=1)[:, None]
    dfbetas, scale = residuals.basis.T, deleted / sigma_without  # overwritten, to spare a copy of the design
    scale = scale if system.counts is None else system.unweighted(scale)
    for rows in blocks(system.rows):
        dfbetas[:, rows] = directions @ dfbetas[:, rows] * scale[rows]
    own_share = 1 / n if system.weights is None else system.per_case(system.weights) / system.weights.sum()
    distance = (leverage / own_share - 1).clip(min=0) * (n - 1) / n
    return CaseDiagnostics(
        fitted=residuals.fitted,
        residual=residuals.raw,
        studentized=studentized,
        leverage=leverage,
        mahalanobis=distance if model.formula.intercept else np.full(system.rows, nan),
        cooks_d=deleted**2 * leverage / (size * sse / (n - size)),
        dffits=studentized * np.sqrt(leverage / rest),
        dfbetas=dfbetas.T,
    )


def influence(model: Model, cases: Cases) -> Influence | Unavailable:
    n, size, is_sampled = model.system.n, model.system.size, model.system.is_sampled
    if not model.system.full.sse:
        return Unavailable(Reason.PERFECT_FIT)
    sturdy, each, counts = refits.with_sturdy_errors(model), case_diagnostics(model), model.system.counts
    largest_dfbetas = np.maximum(each.dfbetas.max(axis=1), -each.dfbetas.min(axis=1))
    each = replace(each, dfbetas=np.empty(0))  # makes room for the refit
    outlier_t = distributions.t_critical(model.alpha / n, n - size - 1)
    rules = {
        "outliers": (np.abs(each.studentized) * (not is_sampled), outlier_t),
        "leverage_2x": (each.leverage, 2 * size / n),
        "leverage_3x": (each.leverage, 3 * size / n),
        "leverage_1": (each.leverage, LEVERAGE_ONE),
        "mahalanobis": (each.mahalanobis, distributions.chi2_critical(_MAHALANOBIS_ALPHA, size - 1)),
        "cooks_over_1": (each.cooks_d, 1.0),
        "cooks_4_over_n": (each.cooks_d, 4 / n),
        "dfbetas": (largest_dfbetas, 2 / n**0.5),
        "dffits": (np.abs(each.dffits), 2 * (size / n) ** 0.5),
    }
    top = _largest(each.cooks_d, MOST_INFLUENTIAL, counts)
    measures = (each.cooks_d, each.leverage, each.studentized, each.mahalanobis, each.dffits, largest_dfbetas)
    refit = refits.without_cases(model, top)
    known = slice(None) if each.leverage.max() < LEVERAGE_ONE else each.leverage < LEVERAGE_ONE
    plotted = None if counts is None else counts[known]
    return Influence(
        outlier=_outlier(each, cases, model),
        most_influential=[InfluentialCase(cases.name(i), cases.row(i), *(float(m[i]) for m in measures)) for i in top],
        without_most_influential={k: e.b for k, e in refit.coefficients.items()} if isinstance(refit, Refit) else refit,
        refit=refit,
        hc3=sturdy.coefficients if isinstance(sturdy, Refit) else sturdy,
        hc3_tests=sturdy.tests if isinstance(sturdy, Refit) else sturdy,
        counts={name: _cases_where(values > cutoff, counts) for name, (values, cutoff) in rules.items()},
        cutoffs={name: cutoff for name, (_, cutoff) in rules.items()},
        removed=top,
        leverage_plot=cloud(Axis(each.leverage[known]), Axis(np.nan_to_num(each.studentized[known])), plotted),
        cooks_plot=cloud(Axis(cases.rows[known] + 1.0), Axis(each.cooks_d[known]), plotted),
    )


def _cases_where(chosen: np.ndarray, counts: np.ndarray | None) -> int:
    return int(chosen.sum() if counts is None else counts[chosen].sum())


def _largest(values: np.ndarray, count: int, counts: np.ndarray | None = None) -> list[int]:
    """Ties go to the earlier case. NaN is never chosen."""
    rest, chosen = np.nan_to_num(values, nan=-1), list[int]()
    while len(chosen) < count and rest.max() >= 0:
        row = int((rest >= rest.max() * (1 - 1e-11)).argmax())
        chosen += [row] * (1 if counts is None else min(int(counts[row]), count - len(chosen)))
        rest[row] = -1
    return chosen


def _outlier(each: CaseDiagnostics, cases: Cases, model: Model) -> Outlier | Unavailable:
    n, df = model.system.n, model.system.n - model.system.size - 1
    if df < 1:
        return Unavailable(Reason.TOO_FEW_CASES)
    (worst,) = _largest(np.abs(each.studentized), 1)
    t = float(each.studentized[worst])
    if model.system.is_sampled:
        return Outlier(cases.name(worst), cases.row(worst), t, df, nan, Reason.SAMPLING_WEIGHTS)
    return Outlier(cases.name(worst), cases.row(worst), t, df, min(1.0, n * float(distributions.t_p(t, df))))
