"""The bootstrap intervals of the coefficients, of R² and of what each block adds."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from regpipe.inference.records import Unavailable
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable
from regpipe.report.views.coefficients import estimate_columns
from regpipe.resampling.bootstrap import Bootstrap


@dataclass(frozen=True)
class Gain:
    block: str  # its name in the study file
    delta_r2: float
    interval: Markup


@dataclass(frozen=True)
class Intervals:
    r2: float
    r2_bounds: Markup | None  # in brackets
    has_blocks: bool
    gains: list[Gain]  # of the blocks after the first that have an interval
    resamples: int  # as many as were drawn
    kept: int
    lost: int
    lost_share: float
    is_clustered: bool
    coefficients: TidyTable
    reasons: list[str]  # why some coefficients have no interval


@dataclass(frozen=True)
class View:
    outcome: str
    level: str  # of confidence, as in 95%
    seed: int
    intervals: Intervals | None
    reason: str | None  # why there are none


def build(context: FitContext) -> View | None:
    drawn = context.results.bootstrap
    if drawn is None:
        return None
    return View(
        outcome=context.outcome,
        level=context.level,
        seed=context.options.seed,
        intervals=_intervals(context, drawn) if isinstance(drawn, Bootstrap) else None,
        reason=drawn.reason if isinstance(drawn, Unavailable) else None,
    )


def _intervals(context: FitContext, drawn: Bootstrap) -> Intervals:
    r2 = drawn.r2
    later_blocks = list(drawn.delta_r2.items())[1:]
    return Intervals(
        r2=r2.estimate,
        r2_bounds=phrases.bracket(r2.ci_low, r2.ci_high, numbers.share) if numbers.known(r2.ci_low) else None,
        has_blocks=bool(drawn.delta_r2),
        gains=[
            Gain(block, gain.estimate, context.interval(gain.ci_low, gain.ci_high, numbers.share))
            for block, gain in later_blocks
            if numbers.known(gain.ci_low)
        ],
        resamples=drawn.resamples,
        kept=drawn.resamples - drawn.lost,
        lost=drawn.lost,
        lost_share=drawn.lost / drawn.resamples,
        is_clustered=drawn.clustered,
        coefficients=_table(context, drawn),
        reasons=list(dict.fromkeys(b.reason for b in drawn.b.values() if b.reason)),
    )


def _table(context: FitContext, drawn: Bootstrap) -> TidyTable:
    columns = [
        Column("predictor"),
        *estimate_columns(context, context.coefficient_style),
        Column("beta", numbers.fixed),
        Column("beta_interval", numbers.fixed, header=context.interval_header),
    ]
    rows = []
    for name, b in drawn.b.items():
        values: dict[str, Any] = {
            "predictor": context.label(name),
            "b": b.estimate,
            "se": b.se,
            "interval": (b.ci_low, b.ci_high),
        }
        if beta := drawn.beta.get(name):
            values |= {"beta": beta.estimate, "beta_interval": (beta.ci_low, beta.ci_high)}
        rows.append(Row(values))
    return TidyTable("bootstrap", columns, rows)
