"""Page one: what was found, the checks, and what to do about any that failed."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.tidy import TidyTable
from regpipe.report.views.checks import CHECK_COLUMNS, check_row
from regpipe.verdicts.checks import Status


@dataclass(frozen=True)
class View:
    outcome: str
    checks: TidyTable
    has_minor: bool  # whether some check has that verdict
    failed: list[str]  # the checks that need attention, by their keys under [checks] in words.toml


def build(context: FitContext) -> View:
    checks = context.results.checks
    return View(
        outcome=context.outcome,
        checks=TidyTable("checks", CHECK_COLUMNS, [check_row(name, check) for name, check in checks.items()]),
        has_minor=any(check.status == Status.MINOR for check in checks.values()),
        failed=context.results.failed_checks,
    )
