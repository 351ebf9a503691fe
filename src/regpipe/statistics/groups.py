"""The test that a model's slopes differ between the levels of a variable."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.sample import Sample
from regpipe.statistics.inference import infer
from regpipe.statistics.least_squares import LeastSquares, triangle
from regpipe.statistics.model import Model
from regpipe.statistics.records import Reason, Test


@dataclass(frozen=True)
class GroupDifferences:
    by: str
    overall: Test
    terms: dict[str, Test]


def group_differences(model: Model, sample: Sample, by: str, groups: list[Model]) -> GroupDifferences:
    """One regression in which each group has columns of its own, as with a product of every term and the group."""
    system, variable = model.system, sample.categorical(by)
    assert variable is not None
    starts = np.cumsum([0, *(group.system.size for group in groups)])
    data = np.zeros((system.n, starts[-1] + 1), order="F")
    data[:, -1] = system.data[:, -1]
    for code, group in enumerate(groups):
        rows = np.flatnonzero(variable.codes == code)
        own = group.system.data[:, :-1]
        if system.weights is not None and group.system.weights is not None:
            own = own * np.sqrt(system.weights[rows] / group.system.weights)[:, None]
        data[rows, starts[code] : starts[code + 1]] = own
    joint: LeastSquares = replace(system, data=data, r=triangle(data))
    inference, identity = infer(joint, joint.full, model.alpha), np.eye(joint.size)
    contrasts = {}
    for term in model.formula.terms:
        factors = [[group.coding.factors.get(part.variable) for part in term.parts] for group in groups]
        if all(own == factors[0] for own in factors):
            first, *rest = (
                identity[start + g.coding.positions([term])] for start, g in zip(starts, groups, strict=False)
            )
            contrasts[term.name] = np.concatenate([rows - first for rows in rest])
    untestable = Test(reason=Reason.LOSES_A_LEVEL)
    return GroupDifferences(
        by,
        inference.wald(np.concatenate(list(contrasts.values()))) if contrasts else untestable,
        {t.name: inference.wald(contrasts[t.name]) if t.name in contrasts else untestable for t in model.formula.terms},
    )
