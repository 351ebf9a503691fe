"""Whether each conclusion survives other standard errors, and the loss of the most influential cases."""

from dataclasses import dataclass
from math import isnan

from regpipe.statistics.bootstrap import Bootstrap
from regpipe.statistics.fit import Fit
from regpipe.statistics.influence import Influence, Refit
from regpipe.statistics.records import Estimate, Unavailable
from regpipe.verdicts.checks import Check, Status, check

FRAGILE_SE_CHANGE = 0.25


@dataclass(frozen=True)
class Robustness:
    verdict: str  # stands, borderline, fragile or untested
    alternatives: dict[str, str]  # the same, under each alternative that could be computed


def _under(original: Estimate, alpha: float, b: float, se: float, significant: bool) -> str:
    """Near alpha a decision flips by chance, so it is fragile only if the estimate moves as well."""
    if significant == (original.p < alpha):
        return "stands"
    moved = abs(b - original.b) > original.se or abs(se - original.se) > FRAGILE_SE_CHANGE * original.se
    return "fragile" if moved else "borderline"


def robustness(
    fit: Fit, influence: Influence | Unavailable, bootstrap: Bootstrap | Unavailable | None, alpha: float
) -> dict[str, Robustness]:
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
        tested = {key: own[name] for key, own in others.items() if isinstance(own, dict) and not isnan(own[name].p)}
        verdicts = {key: _under(original, alpha, other.b, other.se, other.p < alpha) for key, other in tested.items()}
        if isinstance(bootstrap, Bootstrap) and not isnan((drawn := bootstrap.b[name]).ci_low):
            verdicts["bootstrap"] = _under(original, alpha, original.b, drawn.se, drawn.ci_low * drawn.ci_high > 0)
        verdicts = {} if isnan(original.p) else verdicts
        worst = next((kind for kind in ("fragile", "borderline", "stands") if kind in verdicts.values()), "untested")
        judged[name] = Robustness(worst, verdicts)
    return judged


def influence_check(fit: Fit, influence: Influence | Unavailable, judged: dict[str, Robustness], alpha: float) -> Check:
    if isinstance(influence, Unavailable):
        return Check(Status.NOT_JUDGED)
    by_refit = {name: own.alternatives.get("refit") for name, own in judged.items()}
    refit_p = influence.refit.overall.p if isinstance(influence.refit, Refit) else fit.p
    findings: dict[str, list[str] | bool] = {
        "cooks_over_1": influence.counts["cooks_over_1"] > 0,
        "fragile": [name for name, verdict in by_refit.items() if verdict == "fragile"],
        "borderline": [name for name, verdict in by_refit.items() if verdict == "borderline"],
        "overall_changes": not isnan(refit_p + fit.p) and (refit_p < alpha) != (fit.p < alpha),
        "outliers": influence.counts["outliers"] > 0,
        "leverage_1": influence.counts["leverage_1"] > 0,
    }
    return check(findings, {"cooks_over_1", "fragile"})
