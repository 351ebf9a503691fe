"""Whether one conclusion survives other standard errors, and the loss of the most influential cases."""

from dataclasses import dataclass
from math import isnan

from regpipe.diagnostics.influence import Influence
from regpipe.inference.records import Estimate, Test, Unavailable
from regpipe.inference.significance import is_significant
from regpipe.models.fit import Fit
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


def _under(original: Estimate, alpha: float, *, b: float, se: float, significant: bool) -> str:
    """Near alpha a decision flips by chance, so it is fragile only if the estimate moves as well."""
    if significant == is_significant(original.p, alpha):
        return "fragile" if significant and b * original.b < 0 else "stands"
    moved = abs(b - original.b) > original.se or abs(se - original.se) > FRAGILE_SE_CHANGE * original.se
    return "fragile" if moved else "borderline"


def robustness(
    fit: Fit, influence: Influence | Unavailable, bootstrap: Bootstrap | Unavailable | None, alpha: float
) -> dict[str, Robustness]:
    """Of each slope."""
    if isinstance(influence, Unavailable):
        return {}
    refits = {}
    if not isinstance(influence.hc3, Unavailable):
        refits["hc3"] = influence.hc3
    if not isinstance(influence.refit, Unavailable):
        refits["refit"] = influence.refit.coefficients
    judged = {}
    for name, original in fit.coefficients.items():
        if original.beta is None:
            continue
        verdicts = {way: _in_refit(original, estimates[name], alpha) for way, estimates in refits.items()}
        if isinstance(bootstrap, Bootstrap) and not isnan(bootstrap.b[name].ci_low):
            drawn = bootstrap.b[name]
            excludes_zero = drawn.ci_low * drawn.ci_high > 0
            verdicts["bootstrap"] = _under(original, alpha, b=original.b, se=drawn.se, significant=excludes_zero)
        judged[name] = _worst({} if isnan(original.p) else verdicts)
    return judged


def _in_refit(original: Estimate, other: Estimate, alpha: float) -> str:
    if isnan(other.p):
        return "untested"
    return _under(original, alpha, b=other.b, se=other.se, significant=is_significant(other.p, alpha))


def joint_robustness(original: Test, others: dict[str, Test], alpha: float) -> Robustness:
    """Of an F test, which has no direction."""

    def under(other: Test) -> str:
        if isnan(other.p):
            return "untested"
        if is_significant(other.p, alpha) == is_significant(original.p, alpha):
            return "stands"
        low, high = sorted([other.statistic, original.statistic])
        return "fragile" if high > FRAGILE_F_RATIO * low else "borderline"

    return _worst({} if isnan(original.p) else {way: under(other) for way, other in others.items()})
