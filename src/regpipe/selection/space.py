"""The sets of terms that a search may visit."""

import numpy as np

from regpipe.models.coding import Coding


class Space:
    """The terms of a model by position, and which of them need which.

    A set of terms is an array with a flag for each, or a mask in which bit i stands for term i.
    """

    def __init__(self, coding: Coding) -> None:
        terms = coding.formula.terms
        self.columns = [coding.positions([term]) for term in terms]
        self.base = coding.positions([], with_intercept=True)
        self.widths = np.array([len(columns) for columns in self.columns])
        self.firsts = np.array([columns[0] for columns in self.columns])
        self.always = np.array([term in coding.formula.always for term in terms])
        self.within = np.array([[lower.is_within(higher) for higher in terms] for lower in terms])

    def columns_of(self, chosen: np.ndarray) -> np.ndarray:
        return np.append(self.base, len(self.base) + np.flatnonzero(np.repeat(chosen, self.widths)))

    def removable(self, chosen: np.ndarray) -> np.ndarray:
        is_needed = self.within @ chosen
        return np.flatnonzero(chosen & ~self.always & ~is_needed)

    def addable(self, chosen: np.ndarray) -> np.ndarray:
        lacks_a_part = ~chosen @ self.within
        return np.flatnonzero(~chosen & ~lacks_a_part)

    def members(self, mask: int) -> np.ndarray:
        return ((mask >> np.arange(len(self.widths))) & 1) > 0

    def is_hierarchical(self, masks: np.ndarray) -> np.ndarray:
        """Whether each set has the lower-order terms of its products and powers."""
        valid = np.ones(len(masks), bool)
        for lower, higher in np.argwhere(self.within).tolist():
            valid &= ((masks >> higher) & 1) <= ((masks >> lower) & 1)
        return valid

    def is_allowed(self, masks: np.ndarray) -> np.ndarray:
        required = int(self.always @ (1 << np.arange(len(self.always))))
        return ((masks & required) == required) & self.is_hierarchical(masks)


def toggled(chosen: np.ndarray, term: int) -> np.ndarray:
    """The set with this term added or removed."""
    changed = chosen.copy()
    changed[term] = not chosen[term]
    return changed
