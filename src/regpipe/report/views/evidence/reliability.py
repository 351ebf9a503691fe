"""The evidence on the scales' reliability."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.report.context import FitContext
from regpipe.report.views.reliability import alpha_range


@dataclass(frozen=True)
class View:
    lowest: Markup | None  # Cronbach's alpha; None where no scale has one
    highest: Markup | None  # None unless several scales have one
    has_wrong_key: bool  # whether some item runs against the rest of its scale


def build(context: FitContext) -> View:
    lowest, highest = alpha_range(context.results.scales.values())
    return View(
        lowest=lowest,
        highest=highest,
        has_wrong_key="wrongly_keyed" in context.results.checks["reliability"].findings,
    )
