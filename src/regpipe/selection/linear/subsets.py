"""The error of every subset of terms, all at once."""

from dataclasses import dataclass

import numpy as np

from regpipe.numerics.matrices import triangle
from regpipe.selection.linear.search import TIE, information, least_sse
from regpipe.selection.space import Space


@dataclass(frozen=True)
class Subsets:
    masks: np.ndarray  # bit i is set where term i is in
    sse: np.ndarray
    sizes: np.ndarray  # coefficients, with the intercept

    def take(self, chosen: np.ndarray) -> "Subsets":
        return Subsets(self.masks[chosen], self.sse[chosen], self.sizes[chosen])


@dataclass(frozen=True)
class Bound:
    """A value of the criterion that some subset reaches. Branches that cannot do as well are abandoned."""

    n: int
    criterion: str
    reached: float


def enumerate_subsets(r: np.ndarray, space: Space, bound: Bound | None = None) -> Subsets:
    """Decides one term at a time, for all subsets of the earlier terms together.

    Each subset holds the triangle of the undecided columns and y. Taking a term in cuts off its rows; leaving it out
    cuts off its columns and rotates the rest back into a triangle.
    """
    order = np.argsort(-space.widths, kind="stable")  # wide terms first, while there are few triangles
    columns = np.concatenate([space.base, *(space.columns[term] for term in order), [-1]])
    start = len(space.base)
    floor = least_sse(r)
    triangles = triangle(r[:, columns])[start:, start:, None]
    masks = np.zeros(1, np.int32)
    sizes = np.full(1, start, np.int16)
    for term in order.tolist():
        width = int(space.widths[term])
        triangles = np.concatenate([_without_first(triangles, width), triangles[width:, width:]], axis=2)
        masks = np.append(masks, masks | (1 << term))
        sizes = np.append(sizes, sizes + width)
        if bound:
            sse_with_all_the_rest = np.maximum(triangles[-1, -1] ** 2, floor)
            hopeful = information(sse_with_all_the_rest, sizes, bound.n, bound.criterion) <= bound.reached + 1e-6
            triangles = triangles[:, :, hopeful]
            masks = masks[hopeful]
            sizes = sizes[hopeful]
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


def allowed_subsets(r: np.ndarray, space: Space, bound: Bound | None = None) -> Subsets:
    every = enumerate_subsets(r, space, bound)
    return every.take(space.is_allowed(every.masks))


def best_subset(subsets: Subsets, space: Space, n: int, criterion: str) -> np.ndarray:
    scores = information(subsets.sse, subsets.sizes, n, criterion)
    tied = subsets.masks[scores <= scores.min() + TIE]
    return space.members(int(tied.min()))
