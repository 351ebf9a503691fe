"""What a sample can detect, and what a stated effect needs. The noncentrality is Cohen's, f²(u + v + 1)."""

from dataclasses import dataclass
from math import ceil, exp

from regpipe.inference.records import Reason, Unavailable
from regpipe.models.fit import cumulative_blocks
from regpipe.models.model import Model
from regpipe.numerics import distributions

POWER = 0.80


@dataclass(frozen=True)
class Power:
    power: float
    smallest_r2: float
    smallest_delta_r2: float  # of one predictor, given the variance that the model leaves
    smallest_block_delta_r2: dict[str, float]
    f2: float | None
    n_needed: int | None  # for the test of R²
    n_needed_for_slope: int | None


def _has_power(f2: float, df1: int, df2: float, alpha: float) -> bool:
    return distributions.f_power(f2 * (df1 + df2 + 1), df1, df2, alpha) >= POWER


def detectable_f2(df1: int, df2: int, alpha: float) -> float:
    return exp(distributions.first_true(lambda log_f2: _has_power(exp(log_f2), df1, df2, alpha), -20, 12))


def error_df_needed(f2: float, df1: int, alpha: float) -> int:
    return ceil(exp(distributions.first_true(lambda log_df: _has_power(f2, df1, exp(log_df), alpha), 0, 22)) - 1e-9)


def power_analysis(model: Model, f2: float | None) -> Power | Unavailable:
    system, alpha = model.system, model.alpha
    if system.is_sampled or system.clusters is not None:
        return Unavailable(Reason.COMPLEX_DESIGN)
    if not system.full.sse:
        return Unavailable(Reason.PERFECT_FIT)
    slopes, df = system.size - model.formula.intercept, system.n - system.size

    def smallest_gain(df1: int, df2: int, sse: float) -> float:
        return min(1.0, detectable_f2(df1, df2, alpha) * sse / model.total_ss)

    blocks = {}
    for name, terms in list(cumulative_blocks(model).items())[1:]:
        solution, added = model.solve(terms), len(model.coding.positions(model.formula.blocks[name]))
        blocks[name] = smallest_gain(added, system.n - len(solution.columns), solution.sse)
    overall = detectable_f2(slopes, df, alpha)
    needed = [None if f2 is None else error_df_needed(f2, df1, alpha) + system.size for df1 in (slopes, 1)]
    return Power(POWER, overall / (1 + overall), smallest_gain(1, df, system.full.sse), blocks, f2, *needed)
