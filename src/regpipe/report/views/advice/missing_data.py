"""What to do about a costly deletion of incomplete rows."""

from dataclasses import dataclass

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class Leniency:
    rows: int  # that it would recover
    min_items: int | None  # None where the scales would need different numbers
    scales: list[str]
    is_for_each_scale: bool  # whether those are all of several


@dataclass(frozen=True)
class View:
    share_deleted: float
    costliest: list[str]  # the variables with the most gaps
    leniency: Leniency | None  # scoring scales from fewer items, where that would help


def build(context: FitContext) -> View:
    return View(
        share_deleted=context.described.missing.share_deleted,
        costliest=context.labels(context.results.checks["missing_data"].findings["costly"]),
        leniency=_leniency(context),
    )


def _leniency(context: FitContext) -> Leniency | None:
    recovery = context.described.missing.recovery
    if recovery is None:
        return None
    proposed = set(recovery.min_items.values())
    scale_count = len(context.described.scales)
    return Leniency(
        rows=recovery.rows,
        min_items=proposed.pop() if len(proposed) == 1 else None,
        scales=context.labels(recovery.min_items),
        is_for_each_scale=scale_count > 1 and len(recovery.min_items) == scale_count,
    )
