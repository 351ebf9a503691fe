"""The Wald tests of a model's terms, and of all its slopes together."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from regpipe.inference.estimates import Estimates
from regpipe.inference.records import Test
from regpipe.models.coding import Coding


@dataclass(frozen=True)
class JointTests:
    overall: Test
    terms: dict[str, Test]


def term_positions(coding: Coding, estimates: Estimates) -> dict[str, np.ndarray]:
    """Where the coefficients of each term stand among the estimates, which may be those of a smaller model."""
    term_of = {column.name: column.term for column in coding.columns}
    positions = defaultdict(list)
    for position, name in enumerate(estimates.names):
        if term := term_of[name]:
            positions[term.name].append(position)
    return {name: np.array(found) for name, found in positions.items()}


def joint_tests(coding: Coding, estimates: Estimates) -> JointTests:
    slopes = np.arange(int(coding.formula.intercept), len(estimates.names))
    terms = {name: estimates.joint(positions) for name, positions in term_positions(coding, estimates).items()}
    return JointTests(estimates.joint(slopes), terms)
