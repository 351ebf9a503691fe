"""What the sample could detect, and how many cases a stated effect takes."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.inference.records import Unavailable
from regpipe.probes.power import Power
from regpipe.report.context import FitContext

_ROUNDS_TO_ZERO_BELOW = 0.0005


@dataclass(frozen=True)
class Block:
    name: str  # in the study file
    smallest_delta_r2: float | None  # none where it would print as .000


@dataclass(frozen=True)
class Analysis:
    power: float
    smallest_r2: float | None  # none where it would print as .000
    smallest_delta_r2: float | None  # of one predictor; none where it would print as .000
    blocks: list[Block]  # after the first
    f2: float | None  # the effect that the study file states
    cases_for_model: int | None  # to detect that effect
    cases_for_predictor: int | None


@dataclass(frozen=True)
class View:
    alpha_is: Markup  # as in α = .05
    has_several_slopes: bool
    has_robust_errors: bool
    analysis: Analysis | None
    reason: str | None  # why there is none


def build(context: FitContext) -> View:
    power = context.results.probes.power
    return View(
        alpha_is=context.alpha_is,
        has_several_slopes=context.fit.df1 > 1,
        has_robust_errors=context.results.spec.errors != "classical",
        analysis=_analysis(power) if isinstance(power, Power) else None,
        reason=power.reason if isinstance(power, Unavailable) else None,
    )


def _analysis(power: Power) -> Analysis:
    return Analysis(
        power=power.power,
        smallest_r2=_printable(power.smallest_r2),
        smallest_delta_r2=_printable(power.smallest_delta_r2),
        blocks=[Block(name, _printable(smallest)) for name, smallest in power.smallest_block_delta_r2.items()],
        f2=power.f2,
        cases_for_model=power.n_needed,
        cases_for_predictor=power.n_needed_for_slope,
    )


def _printable(share: float) -> float | None:
    return share if share >= _ROUNDS_TO_ZERO_BELOW else None
