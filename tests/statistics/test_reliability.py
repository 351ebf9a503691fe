"""Omega and Spearman-Brown, for items that were built to have known correlations."""

from math import isnan

import numpy as np
import pytest
from pytest import approx
from scipy.linalg import block_diag

from regpipe.describing.reliability import reliability
from regpipe.stages.serialize import plain


def items_with(correlations, n=300):
    drawn = np.random.default_rng(1).normal(size=(n, len(correlations)))
    unrelated, _ = np.linalg.qr(drawn - drawn.mean(axis=0))
    return unrelated @ np.linalg.cholesky(correlations).T


def one_factor(loadings):
    correlations = np.outer(loadings, loadings)
    np.fill_diagonal(correlations, 1)
    return correlations


def of(items, weights=None):
    return reliability({f"q{i}": item for i, item in enumerate(items.T)}, weights, 0.05, no_interval=None)


@pytest.mark.parametrize(
    "loadings",
    [[0.8, 0.6, 0.4], [0.8, 0.7, -0.6, 0.5], [0.999, 0.7, 0.6, 0], [0.1, 0.15, 0.2], np.linspace(0.2, 0.9, 120)],
    ids=["three items", "wrongly keyed", "nearly Heywood", "weak", "long"],
)
def test_omega_is_the_true_share_of_the_raw_sum(loadings):
    sds = np.arange(1, len(loadings) + 1)
    items = items_with(one_factor(loadings))
    items *= sds / items.std(axis=0)
    assert of(items).omega == approx((sds @ loadings) ** 2 / items.sum(axis=1).var(), rel=1e-10)


def test_the_best_of_two_peaks_is_found():
    # The first component lies in the six items, but the three close ones explain more of the likelihood.
    correlations = block_diag(one_factor([0.7] * 6), one_factor([0.95] * 3))
    common = (3 * 0.95) ** 2
    assert of(items_with(correlations)).omega == approx(common / (common + 6 + 3 * (1 - 0.95**2)))


@pytest.mark.parametrize(
    "correlations",
    [
        one_factor([1.05, 0.7, 0.6]),
        one_factor([1, 0.7, 0.6, 0.5]),
        [[1, 0.3, 0.3], [0.3, 1, -0.2], [0.3, -0.2, 1]],
        np.eye(4),
        one_factor([0.7, 0.7, 0, 0]),
        block_diag(one_factor([0.7] * 3), one_factor([0.7] * 3)),
    ],
    ids=["negative variance", "zero variance", "impossible signs", "unrelated", "one related pair", "two equal peaks"],
)
def test_an_improper_or_ambiguous_fit_gives_no_omega(correlations):
    found = plain(of(items_with(correlations)))
    assert (found["omega"], found["reasons"]) == (None, {"omega": "no_proper_solution"})


ITEMS = items_with(one_factor([0.7] * 4))
CONSTANT = np.full(len(ITEMS), 0.1)


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        (ITEMS[:, :1], "one_item"),
        (ITEMS[:, :2], "two_items"),
        (ITEMS[:4], "too_few_cases"),
        (ITEMS[:2], "too_few_cases"),
        (np.column_stack([ITEMS, CONSTANT]), "constant_item"),
        (np.column_stack([ITEMS, ITEMS[:, 0] + ITEMS[:, 1]]), "collinear_items"),
    ],
)
def test_why_omega_is_absent(items, reason):
    found = plain(of(items, np.linspace(0.3, 3, len(items))))
    assert (found["omega"], found["reasons"]["omega"]) == (None, reason)


@pytest.mark.parametrize(("second", "reason"), [(CONSTANT, "constant_item"), (6 - 3 * ITEMS[:, 0], "collinear_items")])
def test_why_spearman_brown_is_absent(second, reason):
    found = of(np.column_stack([ITEMS[:, 0], second]))
    assert isnan(found.spearman_brown)
    assert found.reasons["spearman_brown"] == reason


def test_only_two_items_have_a_spearman_brown():
    assert of(ITEMS[:, :2] * [1, 5]).spearman_brown == approx(2 * 0.49 / 1.49)
    assert "spearman_brown" not in plain(of(ITEMS))
