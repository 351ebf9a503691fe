"""The evidence on the scales' reliability."""

from dataclasses import dataclass
from math import isnan

from markupsafe import Markup

from regpipe.report.context import FitContext
from regpipe.report.views.reliability import reliability_text


@dataclass(frozen=True)
class View:
    lowest: Markup | None  # Cronbach's alpha; None where no scale has one
    highest: Markup | None  # None unless several scales have one
    has_wrong_key: bool  # whether some item runs against the rest of its scale


def build(context: FitContext) -> View:
    alphas = [scale.alpha for scale in context.results.scales.values() if not isnan(scale.alpha)]
    return View(
        lowest=reliability_text(min(alphas)) if alphas else None,
        highest=reliability_text(max(alphas)) if len(alphas) > 1 else None,
        has_wrong_key="wrongly_keyed" in context.results.checks["reliability"].findings,
    )
