"""LMG shares of R²: what each term adds, averaged over the orders in which the terms could enter."""

from dataclasses import dataclass

import numpy as np

from regpipe import limits
from regpipe.inference.records import Reason, Unavailable
from regpipe.models.model import Model
from regpipe.selection.search import Space
from regpipe.selection.subsets import enumerate_subsets, is_hierarchical


@dataclass(frozen=True)
class Importance:
    lmg: float
    alone: float  # the R² of the term by itself


def importance(model: Model) -> dict[str, Importance] | Unavailable:
    """Only orders in which a product or power follows its lower-order terms count."""
    terms = model.formula.terms
    if len(terms) > limits.IMPORTANCE_TERMS:
        return Unavailable(Reason.TOO_MANY_TERMS)
    space, masks = Space(model.coding), np.arange(2 ** len(terms))
    subsets, r2 = enumerate_subsets(model.system.r, space), np.empty(len(masks))
    r2[subsets.masks] = 1 - subsets.sse / model.total_ss
    valid = is_hierarchical(masks, space)
    ways_to, ways_on = _orderings(valid, len(terms)), _orderings(valid[::-1], len(terms))[::-1]
    shares = {}
    for i, term in enumerate(terms):
        without = masks[masks >> i & 1 == 0]
        added = without | 1 << i
        lmg = (ways_to[without] * ways_on[added]) @ (r2[added] - r2[without]) / ways_to[-1]
        shares[term.name] = Importance(max(0.0, float(lmg)), max(0.0, float(r2[1 << i])))
    return shares


def _orderings(valid: np.ndarray, count: int) -> np.ndarray:
    """For each subset, the ways to build it one term at a time through valid subsets."""
    ways, sizes = np.eye(1, len(valid))[0], np.bitwise_count(np.arange(len(valid)))
    for size in range(1, count + 1):
        masks = np.flatnonzero(valid & (sizes == size))
        # Flipping a bit that is not set gives a larger subset, whose count is still zero.
        ways[masks] = ways[masks[:, None] ^ 1 << np.arange(count)].sum(axis=1)
    return ways
