"""Where along a quantitative moderator a slope is significant. Its argument is the name of the term."""

from dataclasses import dataclass

from regpipe.probes.moderation import Region
from regpipe.report.context import FitContext
from regpipe.report.views.results import probed
from regpipe.report.views.terms.named import term_named


@dataclass(frozen=True)
class Stretch:
    is_positive: bool  # the sign of the slope there
    place: str  # in the moderator's observed range: whole, bottom, middle or top
    low: float
    high: float
    share: float  # of the cases


@dataclass(frozen=True)
class View:
    focal_is_categorical: bool  # whether the slope is a difference between two levels
    moderator: str
    significant: list[Stretch]
    bounds_outside: list[float]  # the bounds of significance that fall outside the data
    lowest: float  # observed value of the moderator
    highest: float


def build(context: FitContext, name: str) -> View | None:
    found = context.results.probes.johnson_neyman.get(name)
    if found is None:
        return None
    focal, moderator = term_named(context, name).parts
    regions = found.regions
    return View(
        focal_is_categorical=probed.is_categorical(context, focal),
        moderator=context.label(moderator.variable),
        significant=[_stretch(region, regions) for region in regions if region.significant],
        bounds_outside=[bound for bound, observed in zip(found.bounds, found.observed, strict=True) if not observed],
        lowest=regions[0].low,
        highest=regions[-1].high,
    )


def _stretch(region: Region, regions: list[Region]) -> Stretch:
    if len(regions) == 1:
        place = "whole"
    elif region is regions[0]:
        place = "bottom"
    elif region is regions[-1]:
        place = "top"
    else:
        place = "middle"
    return Stretch(is_positive=region.positive, place=place, low=region.low, high=region.high, share=region.share)
