"""Whether one conclusion survives other standard errors, and the loss of the most influential cases."""

from dataclasses import dataclass
from math import isnan

from regpipe.diagnostics.influence import Influence
from regpipe.inference.records import Estimate, Test, Unavailable
from regpipe.models.fit import Fit
from regpipe.models.linear.refits import Refit
from regpipe.resampling.bootstrap import Bootstrap

FRAGILE_SE_CHANGE = 0.25
FRAGILE_F_RATIO = 1.5  # about what such a change of the SE does to F


@dataclass(frozen=True)
class Robustness:
    verdict: str  # stands, borderline, fragile or untested
    alternatives: dict[str, str]  # the same, under each alternative that was tried


def _worst(verdicts: dict[str, str]) -> Robustness:
    order = ("fragile", "borderline", "untested", "stands")
    return Robustness(next((verdict for verdict in order if verdict in verdicts.values()), "untested"), verdicts)


def _under(original: Estimate, alpha: float, b: float, se: float, significant: bool) -> str:
    """Near alpha a decision flips by chance, so it is fragile only if the estimate moves as well."""
    if significant == (original.p < alpha):
        return "fragile" if significant and b * original.b < 0 else "stands"
    moved = abs(b - original.b) > original.se or abs(se - original.se) > FRAGILE_SE_CHANGE * original.se
    return "fragile" if moved else "borderline"


def robustness(
    fit: Fit, influence: Influence | Unavailable, bootstrap: Bootstrap | Unavailable | None, alpha: float
) -> dict[str, Robustness]:
    """Of each slope."""
    if isinstance(influence, Unavailable):
        return {}
    others = {
        "hc3": influence.hc3,
        "refit": influence.refit.coefficients if isinstance(influence.refit, Refit) else None,
    }
    judged = {}
    for name, original in fit.coefficients.items():
        if original.beta is None:
            continue
        verdicts = {}
        for way, other in ((way, own[name]) for way, own in others.items() if isinstance(own, dict)):
            verdicts[way] = (
                "untested" if isnan(other.p) else _under(original, alpha, other.b, other.se, other.p < alpha)
            )
        if isinstance(bootstrap, Bootstrap) and not isnan((drawn := bootstrap.b[name]).ci_low):
            verdicts["bootstrap"] = _under(original, alpha, original.b, drawn.se, drawn.ci_low * drawn.ci_high > 0)
        judged[name] = _worst({} if isnan(original.p) else verdicts)
    return judged


def joint_robustness(original: Test, others: dict[str, Test], alpha: float) -> Robustness:
    """Of an F test, which has no direction."""

    def under(other: Test) -> str:
        if isnan(other.p):
            return "untested"
        if (other.p < alpha) == (original.p < alpha):
            return "stands"
        low, high = sorted([other.statistic, original.statistic])
        return "fragile" if high > FRAGILE_F_RATIO * low else "borderline"

    return _worst({} if isnan(original.p) else {way: under(other) for way, other in others.items()})
