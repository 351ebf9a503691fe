"""The power of F tests. The noncentrality is Cohen's, f²(u + v + 1)."""

from math import ceil, exp

from regpipe.inference.records import Reason, Unavailable
from regpipe.models.linear.equation import equation_of
from regpipe.models.model import Model
from regpipe.numerics import distributions
from regpipe.probes.power import POWER, Power
from regpipe.study.features import Feature


def power_analysis(model: Model, f2: float | None) -> Power | Unavailable:
    if reason := model.support.obstacle(Feature.POWER):
        return Unavailable(reason)
    equation = equation_of(model.fitted)
    system = equation.system
    if not system.full.sse:
        return Unavailable(Reason.PERFECT_FIT)
    slopes = system.size - model.formula.intercept
    df = system.n - system.size

    def smallest_gain(df1: int, df2: int, sse: float) -> float:
        return min(1.0, _detectable_f2(df1, df2, model.alpha) * sse / equation.total_ss)

    def cases_needed(df1: int) -> int | None:
        return None if f2 is None else _error_df_needed(f2, df1, model.alpha) + system.size

    blocks = {}
    for name, terms in list(model.formula.cumulative_blocks.items())[1:]:
        solution = equation.solve(terms)
        added = len(model.coding.positions(model.formula.blocks[name]))
        blocks[name] = smallest_gain(added, system.n - len(solution.columns), solution.sse)
    overall = _detectable_f2(slopes, df, model.alpha)
    return Power(
        power=POWER,
        smallest_r2=overall / (1 + overall),
        smallest_delta_r2=smallest_gain(1, df, system.full.sse),
        smallest_block_delta_r2=blocks,
        f2=f2,
        n_needed=cases_needed(slopes),
        n_needed_for_slope=cases_needed(1),
    )


def _has_power(f2: float, df1: int, df2: float, alpha: float) -> bool:
    return distributions.f_power(f2 * (df1 + df2 + 1), df1, df2, alpha) >= POWER


def _detectable_f2(df1: int, df2: int, alpha: float) -> float:
    least = distributions.first_true(lambda log_f2: _has_power(exp(log_f2), df1, df2, alpha), -20, 12)
    return exp(least)


def _error_df_needed(f2: float, df1: int, alpha: float) -> int:
    least = distributions.first_true(lambda log_df: _has_power(f2, df1, exp(log_df), alpha), 0, 22)
    return ceil(exp(least) - 1e-9)
