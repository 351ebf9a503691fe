"""The error of every subset of terms, all at once."""

from dataclasses import dataclass

import numpy as np

from regpipe.models.linear.least_squares import ROUNDING, triangle
from regpipe.selection.search import Space, information


@dataclass(frozen=True)
class Subsets:
    masks: np.ndarray  # bit i is set where term i is in
    sse: np.ndarray
    sizes: np.ndarray  # coefficients, with the intercept

    def take(self, chosen: np.ndarray) -> "Subsets":
        return Subsets(self.masks[chosen], self.sse[chosen], self.sizes[chosen])


def members(mask: int, count: int) -> np.ndarray:
    return (mask >> np.arange(count)) & 1 > 0


def enumerate_subsets(r: np.ndarray, space: Space, bound: tuple[int, str, float] | None = None) -> Subsets:
    """Decides one term at a time, for all subsets of the earlier terms together.

    Each subset holds the triangle of the undecided columns and y. Taking a term in cuts off its rows; leaving it out
    cuts off its columns and rotates the rest back into a triangle. `bound` is n, a criterion and a value of it that
    some subset reaches: branches that cannot do as well are abandoned.
    """
    order = np.argsort(-space.widths, kind="stable")  # wide terms first, while there are few triangles
    columns = np.concatenate([space.base, *(space.columns[term] for term in order), [-1]])
    start, floor = len(space.base), ROUNDING * 1e3 * float(r[:, -1] @ r[:, -1])
    triangles = triangle(r[:, columns])[start:, start:, None]
    masks, sizes = np.zeros(1, np.int32), np.full(1, start, np.int16)
    for term in order:
        width = int(space.widths[term])
        triangles = np.concatenate([_without_first(triangles, width), triangles[width:, width:]], axis=2)
        masks, sizes = np.append(masks, masks | 1 << int(term)), np.append(sizes, sizes + width)
        if bound:
            n, criterion, reached = bound
            hopeful = information(np.maximum(triangles[-1, -1] ** 2, floor), sizes, n, criterion) <= reached + 1e-6
            triangles, masks, sizes = triangles[:, :, hopeful], masks[hopeful], sizes[hopeful]
    return Subsets(masks, np.maximum(triangles[0, 0] ** 2, floor), sizes)


def _without_first(triangles: np.ndarray, width: int) -> np.ndarray:
    if width > 1 or triangles.shape[2] < 64:
        return np.asarray(np.linalg.qr(triangles[:, width:].transpose(2, 0, 1), mode="r")).transpose(1, 2, 0)
    rest = triangles[:, 1:].copy()
    for i in range(len(rest) - 1):  # Givens rotations, on all triangles together
        upper, lower = rest[i, i:], rest[i + 1, i:]
        length = np.hypot(upper[0], lower[0])
        cosine = np.divide(upper[0], length, out=np.ones_like(length), where=length > 0)
        sine = np.divide(lower[0], length, out=np.zeros_like(length), where=length > 0)
        rest[i, i:], rest[i + 1, i:] = cosine * upper + sine * lower, cosine * lower - sine * upper
    return rest[:-1]


def is_hierarchical(masks: np.ndarray, space: Space) -> np.ndarray:
    """Whether each subset has the lower-order terms of its products and powers."""
    valid = np.ones(len(masks), bool)
    for lower, higher in np.argwhere(space.within).tolist():
        valid &= (masks >> higher) & 1 <= (masks >> lower) & 1
    return valid


def allowed_subsets(r: np.ndarray, space: Space, bound: tuple[int, str, float] | None = None) -> Subsets:
    every = enumerate_subsets(r, space, bound)
    required = int(space.always @ (1 << np.arange(len(space.always))))
    return every.take((every.masks & required == required) & is_hierarchical(every.masks, space))


def best_subset(subsets: Subsets, n: int, criterion: str, count: int) -> np.ndarray:
    scores = information(subsets.sse, subsets.sizes, n, criterion)
    return members(int(subsets.masks[scores <= scores.min() + 1e-10].min()), count)
