"""Whether the claims of page one stand: each must hold, just as it is worded, in every refit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isnan

from regpipe.diagnostics.influence import Influence
from regpipe.inference.records import Test, Unavailable, inline
from regpipe.inference.significance import is_significant
from regpipe.models.fit import Fit
from regpipe.models.groups import GroupDifferences
from regpipe.models.wald import JointTests
from regpipe.verdicts.checks import Check, Observed, Status, check
from regpipe.verdicts.findings import EFFECT_SIZES, effect_size
from regpipe.verdicts.robustness import Robustness, joint_robustness


@dataclass(frozen=True)
class Claim:
    about: str  # model, size, term, coefficient, or difference (between groups)
    name: str | None  # of the term or coefficient
    group: str | None  # the level of `by` that it is made of
    robustness: Robustness = inline()

    @property
    def is_about_groups(self) -> bool:
        return self.group is not None or self.about == "difference"


@dataclass(frozen=True)
class Standing:
    claims: list[Claim]

    def having(self, verdict: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.robustness.verdict == verdict]

    @property
    def only_the_size_changes(self) -> bool:
        return [claim.about for claim in self.having("fragile") + self.having("borderline")] == ["size"]

    def under(self, way: str, verdict: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.robustness.alternatives.get(way) == verdict]

    def ways(self, verdict: str) -> list[str]:
        """The refits in which some claim got this verdict."""
        return [way for way in ("hc3", "refit", "bootstrap") if self.under(way, verdict)]


def model_claims(
    fit: Fit, influence: Influence | Unavailable, coefficients: dict[str, Robustness], alpha: float, *, intercept: bool
) -> Iterator[Claim]:
    """The overall test and its size, the tests of terms with several columns, and each coefficient."""
    if isinstance(influence, Unavailable):
        return
    refit = influence.refit
    others = _available({"hc3": influence.hc3_tests, "refit": refit if isinstance(refit, Unavailable) else refit.tests})
    if fit.df1 > 1 and len(fit.terms) > 1:
        overall = {way: tests.overall for way, tests in others.items()}
        yield Claim("model", name=None, group=None, robustness=joint_robustness(Test(fit.f, fit.p), overall, alpha))
    for name, term in fit.terms.items():
        if term.df > 1:
            retests = {way: tests.terms[name] for way, tests in others.items()}
            yield Claim(
                "term", name=name, group=None, robustness=joint_robustness(Test(term.f, term.p), retests, alpha)
            )
    yield from (Claim("coefficient", name=name, group=None, robustness=judged) for name, judged in coefficients.items())
    if not intercept or isinstance(refit, Unavailable):
        return
    if is_significant(fit.p, alpha) and is_significant(refit.overall.p, alpha):
        yield Claim("size", name=None, group=None, robustness=_size_robustness(fit.f2, refit.f2))


def _available(alternatives: Mapping[str, JointTests | Unavailable]) -> dict[str, JointTests]:
    return {way: tests for way, tests in alternatives.items() if isinstance(tests, JointTests)}


def _size_robustness(f2: float, refitted_f2: float) -> Robustness:
    classes = list(EFFECT_SIZES)
    moved = abs(classes.index(effect_size(refitted_f2)) - classes.index(effect_size(f2)))
    verdict = {0: "stands", 1: "borderline"}.get(moved, "fragile")
    return Robustness(verdict, {"refit": verdict})


def difference_claims(differences: GroupDifferences, terms: list[str], alpha: float) -> Iterator[Claim]:
    others = _available({"hc3": differences.hc3, "refit": differences.refit})
    overall = {way: tests.overall for way, tests in others.items()}
    yield Claim("difference", name=None, group=None, robustness=joint_robustness(differences.overall, overall, alpha))
    if len(differences.terms) <= 1:  # the overall test is then that term's
        return
    for name in terms:
        retests = {way: tests.terms[name] for way, tests in others.items()}
        yield Claim(
            "difference", name=name, group=None, robustness=joint_robustness(differences.terms[name], retests, alpha)
        )


def influence_check(fit: Fit, influence: Influence | Unavailable, standing: Standing, alpha: float) -> Check:
    if isinstance(influence, Unavailable):
        return Check(Status.NOT_JUDGED)

    fragile = standing.under("refit", "fragile")
    borderline = standing.under("refit", "borderline")
    refit_p = fit.p if isinstance(influence.refit, Unavailable) else influence.refit.overall.p
    are_both_tested = not isnan(refit_p) and not isnan(fit.p)
    findings: Observed = {
        "cooks_over_1": influence.counts["cooks_over_1"] > 0,
        "fragile": [claim.name for claim in fragile if claim.name and not claim.is_about_groups],
        "model_fragile": any(claim.about in ("model", "size") for claim in fragile),
        "groups_fragile": any(claim.is_about_groups for claim in fragile),
        "borderline": [claim.name for claim in borderline if claim.name and not claim.is_about_groups],
        "groups_borderline": any(claim.is_about_groups for claim in borderline),
        "overall_changes": are_both_tested and is_significant(refit_p, alpha) != is_significant(fit.p, alpha),
        "outliers": influence.counts["outliers"] > 0,
        "leverage_1": influence.counts["leverage_1"] > 0,
    }
    return check(findings, serious={"cooks_over_1", "fragile", "model_fragile", "groups_fragile"})
