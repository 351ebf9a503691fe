"""One regression in which each group has columns of its own, as with a product of every term and the group."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regpipe.models.capabilities import GroupedEstimates
from regpipe.models.linear.least_squares import LeastSquares
from regpipe.models.linear.standard_errors import estimates_of, sturdy_estimates
from regpipe.numerics.matrices import square_triangle

Groups = Sequence[tuple[LeastSquares, np.ndarray]]  # each with its rows in the whole sample


def by_group(whole: LeastSquares, groups: Groups, removed: list[int]) -> GroupedEstimates:
    joint = _joint_system(whole, groups)
    plain = estimates_of(joint, joint.full)
    sturdy = sturdy_estimates(joint)
    rest = joint.without(removed)
    return GroupedEstimates(plain, sturdy, refitted=estimates_of(rest, rest.full) if rest else None)


def _joint_system(whole: LeastSquares, groups: Groups) -> LeastSquares:
    data = np.zeros((whole.rows, sum(group.size for group, _ in groups) + 1), order="F")
    data[:, -1] = whole.data[:, -1]
    names: list[str] = []
    for number, (group, rows) in enumerate(groups, 1):
        columns = group.data[:, :-1]
        if whole.design.weights is not None and group.design.weights is not None:
            columns = columns * np.sqrt(whole.design.weights[rows] / group.design.weights)[:, None]
        data[rows, len(names) : len(names) + group.size] = columns
        names += [f"{name} in group {number}" for name in group.names]
    strictest = min(group.errors.tolerated_size for group, _ in groups)
    errors = replace(whole.errors, tolerated_size=strictest)
    return replace(whole, names=tuple(names), data=data, r=square_triangle(data), errors=errors)
