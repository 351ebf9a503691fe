"""The test that a model's slopes differ between the levels of a variable."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.inference.estimates import Inference, infer
from regpipe.inference.records import Reason, Test, Unavailable
from regpipe.models.linear.least_squares import LeastSquares, triangle
from regpipe.models.linear.refits import JointTests, sturdy_inference
from regpipe.models.model import Model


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
    joint, contrasts = _joint_system(model.system, groups), _contrasts(model, groups)

    def tested(inference: Inference) -> JointTests:
        untestable = Test(reason=Reason.LOSES_A_LEVEL)
        overall = inference.wald(np.concatenate(list(contrasts.values()))) if contrasts else untestable
        terms = {name: inference.wald(rows) for name, rows in contrasts.items()}
        return JointTests(overall, {term.name: terms.get(term.name, untestable) for term in model.formula.terms})

    tests, sturdy = tested(infer(joint, joint.full, model.alpha)), sturdy_inference(joint, model.alpha)
    rest = joint.without([int(group.rows[case]) for group in groups for case in group.most_influential])
    return GroupDifferences(
        by,
        tests.overall,
        tests.terms,
        hc3=tested(sturdy) if sturdy else Unavailable(Reason.LOSES_A_LEVEL),
        refit=tested(infer(rest, rest.full, model.alpha)) if rest else Unavailable(Reason.LOSES_A_LEVEL),
    )


def _starts(groups: list[Group]) -> np.ndarray:
    return np.cumsum([0, *(group.model.system.size for group in groups)])


def _joint_system(system: LeastSquares, groups: list[Group]) -> LeastSquares:
    """One regression in which each group has columns of its own, as with a product of every term and the group."""
    starts = _starts(groups)
    data = np.zeros((system.rows, starts[-1] + 1), order="F")
    data[:, -1] = system.data[:, -1]
    for number, group in enumerate(groups):
        columns, weights = group.model.system.data[:, :-1], group.model.system.weights
        if system.weights is not None and weights is not None:
            columns = columns * np.sqrt(system.weights[group.rows] / weights)[:, None]
        data[group.rows, starts[number] : starts[number + 1]] = columns
    strictest = min(group.model.system.tolerated_size for group in groups)
    return replace(system, data=data, r=triangle(data), tolerated_size=strictest)


def _contrasts(model: Model, groups: list[Group]) -> dict[str, np.ndarray]:
    """Each group's slopes less the first's, for the terms that mean the same in every group."""
    starts, codings = _starts(groups), [group.model.coding for group in groups]
    identity, contrasts = np.eye(starts[-1]), {}
    for term in model.formula.terms:
        factors = [[coding.factors.get(part.variable) for part in term.parts] for coding in codings]
        if all(others == factors[0] for others in factors):
            first, *rest = (identity[starts[i] + coding.positions([term])] for i, coding in enumerate(codings))
            contrasts[term.name] = np.concatenate([rows - first for rows in rest])
    return contrasts
