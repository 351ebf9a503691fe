"""The test that a model's slopes differ between the levels of a variable."""

from dataclasses import dataclass

import numpy as np

from regpipe.inference.estimates import Estimates
from regpipe.inference.records import Reason, Test, Unavailable
from regpipe.models.capabilities import FitsGroups
from regpipe.models.model import Model
from regpipe.models.wald import JointTests


@dataclass(frozen=True)
class Group:
    model: Model
    rows: np.ndarray  # its place in the whole sample
    most_influential: list[int]  # positions among its own rows


@dataclass(frozen=True)
class GroupDifferences:
    by: str
    overall: Test
    terms: dict[str, Test]
    hc3: JointTests | Unavailable
    refit: JointTests | Unavailable  # without each group's most influential cases


def group_differences(model: Model, by: str, groups: list[Group]) -> GroupDifferences:
    assert isinstance(model.fitted, FitsGroups)
    removed = [int(group.rows[case]) for group in groups for case in group.most_influential]
    grouped = model.fitted.by_group([(group.model.fitted, group.rows) for group in groups], removed)
    contrasts = _contrasts(model, groups)
    tests = _tested(model, grouped.plain, contrasts)
    lost = Unavailable(Reason.LOSES_A_LEVEL)
    return GroupDifferences(
        by=by,
        overall=tests.overall,
        terms=tests.terms,
        hc3=_tested(model, grouped.sturdy, contrasts) if grouped.sturdy else lost,
        refit=_tested(model, grouped.refitted, contrasts) if grouped.refitted else lost,
    )


def _tested(model: Model, estimates: Estimates, contrasts: dict[str, np.ndarray]) -> JointTests:
    untestable = Test(reason=Reason.LOSES_A_LEVEL)
    overall = estimates.wald(np.concatenate(list(contrasts.values()))) if contrasts else untestable
    terms = {name: estimates.wald(rows) for name, rows in contrasts.items()}
    return JointTests(overall, {term.name: terms.get(term.name, untestable) for term in model.formula.terms})


def _contrasts(model: Model, groups: list[Group]) -> dict[str, np.ndarray]:
    """Each group's slopes less the first's, for the terms that mean the same in every group."""
    codings = [group.model.coding for group in groups]
    starts = np.cumsum([0] + [len(coding.columns) for coding in codings])
    identity = np.eye(starts[-1])
    contrasts = {}
    for term in model.formula.terms:
        factors = [[coding.factors.get(part.variable) for part in term.parts] for coding in codings]
        if all(others == factors[0] for others in factors):
            first, *rest = (identity[starts[i] + coding.positions([term])] for i, coding in enumerate(codings))
            contrasts[term.name] = np.concatenate([rows - first for rows in rest])
    return contrasts
