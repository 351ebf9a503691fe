"""The evidence on missing data."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.verdicts.sample import COSTLY_DELETION


@dataclass(frozen=True)
class View:
    incomplete: int  # rows
    share_deleted: float
    cutoff: float  # of that share
    little_is_significant: bool
    little_p: float
    differing: list[str]  # the variables in which deleted and kept cases differ


def build(context: FitContext) -> View:
    missing = context.described.missing
    found = context.results.checks["missing_data"].findings
    return View(
        incomplete=context.described.accounts.incomplete,
        share_deleted=missing.share_deleted,
        cutoff=COSTLY_DELETION,
        little_is_significant="not_at_random" in found,
        little_p=missing.little.p,
        differing=context.labels(found.get("differing", [])),
    )
