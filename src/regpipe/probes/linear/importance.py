"""LMG shares of R², from the errors of every subset of terms."""

import numpy as np

from regpipe import limits
from regpipe.inference.records import Reason, Unavailable
from regpipe.models.linear.equation import equation_of
from regpipe.models.model import Model
from regpipe.probes.importance import Importance
from regpipe.selection.linear.subsets import enumerate_subsets
from regpipe.selection.space import Space


def importance(model: Model) -> dict[str, Importance] | Unavailable:
    """Only orders in which a product or power follows its lower-order terms count."""
    terms = model.formula.terms
    if len(terms) > limits.IMPORTANCE_TERMS:
        return Unavailable(Reason.TOO_MANY_TERMS)
    equation = equation_of(model.fitted)
    space = Space(model.coding)
    subsets = enumerate_subsets(equation.system.r, space)
    masks = np.arange(2 ** len(terms))
    r2 = np.empty(len(masks))
    r2[subsets.masks] = 1 - subsets.sse / equation.total_ss
    valid = space.is_hierarchical(masks)
    ways_to = _orderings(valid, len(terms))
    ways_on = _orderings(valid[::-1], len(terms))[::-1]  # from each subset to the full model
    shares = {}
    for i, term in enumerate(terms):
        bit = 1 << i
        without = masks[(masks & bit) == 0]
        added = without | bit
        lmg = (ways_to[without] * ways_on[added]) @ (r2[added] - r2[without]) / ways_to[-1]
        shares[term.name] = Importance(lmg=max(0.0, float(lmg)), alone=max(0.0, float(r2[bit])))
    return shares


def _orderings(valid: np.ndarray, count: int) -> np.ndarray:
    """For each subset, the ways to build it one term at a time through valid subsets."""
    ways = np.zeros(len(valid))
    ways[0] = 1
    sizes = np.bitwise_count(np.arange(len(valid)))
    bits = 1 << np.arange(count)
    for size in range(1, count + 1):
        masks = np.flatnonzero(valid & (sizes == size))
        # Flipping a bit that is not set gives a larger subset, whose count is still zero.
        ways[masks] = ways[masks[:, None] ^ bits].sum(axis=1)
    return ways
