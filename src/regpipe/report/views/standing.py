"""Whether the findings stand when the model is refitted."""

from dataclasses import dataclass

from regpipe.inference.records import Unavailable
from regpipe.report.context import FitContext
from regpipe.report.views.claims import Subject, subjects_of
from regpipe.verdicts.findings import effect_size
from regpipe.verdicts.standing import Standing


@dataclass(frozen=True)
class Change:
    is_fragile: bool  # otherwise borderline
    subjects: list[Subject]
    ways: list[str]  # the refits that bring it about: hc3, refit or bootstrap


@dataclass(frozen=True)
class View:
    changes: list[Change]  # the fragile conclusions, then the borderline ones
    new_size: str | None  # negligible, small, medium or large, where nothing changes but the effect's size, by one step
    agreeing_ways: list[str]  # the refits in which some claim stands: hc3 or refit
    bootstrap_agrees: bool
    some_untested: bool
    is_clustered: bool  # whether the standard errors are
    has_groups: bool
    no_refit_reason: str | None  # why the most influential cases could not be left out


def build(context: FitContext) -> View:
    results = context.results
    standing = results.standing
    agreeing = standing.ways("stands")
    return View(
        changes=[_change(context, verdict) for verdict in ("fragile", "borderline") if standing.having(verdict)],
        new_size=_new_size(context),
        agreeing_ways=[way for way in agreeing if way != "bootstrap"],
        bootstrap_agrees="bootstrap" in agreeing,
        some_untested=bool(standing.having("untested")),
        is_clustered=results.spec.errors == "cluster",
        has_groups=results.groups is not None,
        no_refit_reason=_no_refit_reason(context),
    )


def _change(context: FitContext, verdict: str) -> Change:
    claims = context.results.standing.having(verdict)
    return Change(
        is_fragile=verdict == "fragile",
        subjects=subjects_of(context, claims),
        ways=Standing(claims).ways(verdict),
    )


def _new_size(context: FitContext) -> str | None:
    standing = context.results.standing
    if standing.having("fragile") or not standing.only_the_size_changes:
        return None
    influence = context.results.influence
    if isinstance(influence, Unavailable) or isinstance(influence.refit, Unavailable):
        return None
    return effect_size(influence.refit.f2)


def _no_refit_reason(context: FitContext) -> str | None:
    influence = context.results.influence
    if isinstance(influence, Unavailable) or not isinstance(influence.refit, Unavailable):
        return None
    return influence.refit.reason
