"""The evidence on the scales' reliability."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.report.context import FitContext
from regpipe.report.views.reliability import alphas, extremes
from regpipe.verdicts.sample import LOW_RELIABILITY, spearman_browns


@dataclass(frozen=True)
class View:
    lowest: Markup | None  # Cronbach's alpha; None where no scale has one
    highest: Markup | None  # None unless the scales differ in it
    has_wrong_key: bool  # whether some item runs against the rest of its scale
    lowest_spearman_brown: Markup | None  # None where no scale has two items
    highest_spearman_brown: Markup | None
    only_alpha_is_low: bool  # whether every alpha under the cutoff has a Spearman-Brown coefficient that is not
    cutoff: float


def build(context: FitContext) -> View:
    scales = context.results.scales
    findings = context.results.checks["reliability"].findings
    lowest, highest = extremes(alphas(scales))
    lowest_spearman_brown, highest_spearman_brown = extremes(spearman_browns(scales))
    return View(
        lowest=lowest,
        highest=highest,
        has_wrong_key="wrongly_keyed" in findings,
        lowest_spearman_brown=lowest_spearman_brown,
        highest_spearman_brown=highest_spearman_brown,
        only_alpha_is_low="low_alpha_alone" in findings and "low_alpha" not in findings,
        cutoff=LOW_RELIABILITY,
    )
