"""Whether the answers to several items go together, as those of a scale do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

_FEWEST_TO_JUDGE = 50
_LEAST_ALPHA = 0.25
_BEYOND_DOUBT = 0.2  # as a correlation, however few the cases
_LEAST_FOR_A_PAIR = 0.3
_LEAST_LOADING = 0.1


@dataclass(frozen=True)
class Coherence:
    answers: np.ndarray  # a row for each item, and NaN for a gap

    @cached_property
    def _products(self) -> np.ndarray:
        answers = np.ma.masked_invalid(self.answers)
        centred = answers - answers.mean(axis=1, keepdims=True)
        standardized = (centred / answers.std(axis=1, keepdims=True)).filled(0)
        return standardized @ standardized.T

    @cached_property
    def _shared_cases(self) -> np.ndarray:
        is_given = (~np.isnan(self.answers)).astype(float)
        return is_given @ is_given.T

    @cached_property
    def _correlations(self) -> np.ndarray:
        return self._products / np.maximum(self._shared_cases, 1)

    @property
    def _cases(self) -> float:
        return float(np.median(self._shared_cases[np.triu_indices(len(self.answers), 1)]))

    def runs_against_the_rest(self) -> np.ndarray:
        """The smaller of the two camps on the first principal component."""
        loadings = np.linalg.eigh(self._products).eigenvectors[:, -1]
        loadings *= np.sign(np.sign(loadings).sum() or loadings[0])
        return loadings < -_LEAST_LOADING

    def could_be_a_scale(self) -> bool:
        """A few cases cannot speak against three items or more. Two must always show that they agree."""
        if self._are_mentions():
            return False
        items = len(self.answers)
        # The correlation that every pair would need, to give the first component its size.
        usual = (np.linalg.eigvalsh(self._correlations)[-1] - 1) / (items - 1)
        if items == 2:
            return bool(usual >= max(_LEAST_FOR_A_PAIR, 2 / np.sqrt(max(self._cases, 1))))
        if self._cases < _FEWEST_TO_JUDGE:
            return True
        by_chance = ((1 + np.sqrt(items / self._cases)) ** 2 - 1) / (items - 1)  # the Marchenko-Pastur bound
        alpha = items * usual / (1 + (items - 1) * usual)
        return bool(usual >= min(by_chance, _BEYOND_DOUBT) and alpha >= _LEAST_ALPHA)

    def _are_mentions(self) -> bool:
        """Of a first, second and third mention, most people give only the first, and nobody gives one twice."""
        given = np.diag(self._shared_cases)
        if given[0] >= _FEWEST_TO_JUDGE and (given[1:] < given[0] / 3).all():
            return True
        ascending = np.sort(self.answers, axis=0)
        has_several = ~np.isnan(ascending[1])
        return bool(has_several.sum() >= _FEWEST_TO_JUDGE and not (np.diff(ascending, axis=0) == 0).any())

    def blocks(self) -> list[slice]:
        """The items in order, cut wherever those on either side agree far more among themselves than across."""
        if self._cases < _FEWEST_TO_JUDGE:
            return [slice(0, len(self.answers))]
        strengths = np.abs(self._correlations)
        np.fill_diagonal(strengths, np.nan)
        return _blocks(strengths, 0, len(strengths))


def _blocks(strengths: np.ndarray, start: int, stop: int) -> list[slice]:
    if stop - start < 3:
        return [slice(start, stop)]
    ratios = {
        cut: _across_over_within(strengths, slice(start, cut), slice(cut, stop)) for cut in range(start + 1, stop)
    }
    cut = min(ratios, key=ratios.__getitem__)
    if ratios[cut] > 0.55:
        return [slice(start, stop)]
    return _blocks(strengths, start, cut) + _blocks(strengths, cut, stop)


def _across_over_within(strengths: np.ndarray, left: slice, right: slice) -> float:
    within = [strengths[side, side].ravel() for side in (left, right)]
    return float(strengths[left, right].mean() / (np.nanmean(np.concatenate(within)) or 1))
