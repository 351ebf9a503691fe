"""Intervals cover, and tests reject, at about their nominal rates. Each bound is three standard errors out."""

import numpy as np
import pandas as pd
import pytest

from regpipe import regress

RUNS = 300


def rate(event, runs=RUNS):
    return np.mean([event(np.random.default_rng(seed)) for seed in range(runs)])


def covers(interval, truth):
    return interval.ci_low <= truth <= interval.ci_high


def unequal_variance(rng, n=200):
    x = rng.normal(size=n)
    return pd.DataFrame({"x": x, "y": 0.5 * x + rng.normal(size=n) * (0.2 + np.abs(x))})


def clustered(rng, groups=50):
    group = np.repeat(np.arange(groups), 8)
    x = rng.normal(size=groups)[group] + rng.normal(0, 0.5, len(group))
    return pd.DataFrame(
        {"g": group, "x": x, "y": 0.5 * x + rng.normal(size=groups)[group] + rng.normal(size=len(group))}
    )


@pytest.mark.parametrize(
    ("make", "keys"),
    [
        (unequal_variance, {"standard_errors": "hc1"}),
        (unequal_variance, {"standard_errors": "hc3"}),
        (clustered, {"cluster": "g"}),
    ],
)
def test_robust_intervals_cover(make, keys):
    assert 0.91 <= rate(lambda rng: covers(regress(make(rng), "y", "x", **keys).enter.coefficients["x"], 0.5)) <= 0.988


@pytest.mark.parametrize("make", [unequal_variance, clustered])
def test_classical_intervals_do_not(make):
    assert rate(lambda rng: covers(regress(make(rng), "y", "x").enter.coefficients["x"], 0.5), 150) < 0.88


@pytest.mark.parametrize(("make", "keys"), [(unequal_variance, {}), (clustered, {"cluster": "g"})])
def test_bootstrap_intervals_cover(make, keys):
    def covered(rng):
        return covers(regress(make(rng), "y", "x", bootstrap=400, **keys).bootstrap.b["x"], 0.5)

    # The bootstrap is known to fall a point or two short at these sizes.
    assert 0.89 <= rate(covered) <= 0.988


def test_sampling_weights_undo_a_biased_sample():
    def covered(rng):
        people = unequal_variance(rng, 1200)
        chance = np.where(people.x * people.y > 0, 0.6, 0.2)
        sample = people.assign(w=1 / chance)[rng.random(1200) < chance]
        fit = regress(sample, "y", "x", weights={"column": "w", "kind": "sampling"}).enter
        return covers(fit.coefficients["x"], 0.5)

    assert 0.91 <= rate(covered) <= 0.988


def test_the_interval_of_r2_covers():
    def covered(rng):
        data = pd.DataFrame(rng.normal(size=(40, 4)), columns=list("abcy")).eval("y = y + a")
        fit = regress(data, "y", ["a", "b", "c"], alpha=0.2).enter
        return fit.r2_ci_low <= 0.5 <= fit.r2_ci_high

    assert 0.73 <= rate(covered) <= 0.87


def test_clustered_correlations_keep_their_size():
    def rejected(rng):
        data = clustered(rng).eval("y = y - 0.5 * x")
        return regress(data, "y", "x", cluster="g").description.correlations["y"]["x"].robust_p < 0.05

    assert 0.012 <= rate(rejected) <= 0.095


@pytest.mark.parametrize("n", [60, 12_000])
def test_optimism_takes_away_what_selection_finds_in_noise(n):
    def fits(rng):
        data = pd.DataFrame(rng.normal(size=(n, 11)), columns=[*"abcdefghij", "y"])
        regression = regress(data, "y", list("abcdefghij"), selection={"methods": "backward", "resamples": 30})
        return regression.selection["backward"].fit.r2, regression.stability["backward"].corrected_r2

    apparent, corrected = np.mean([fits(np.random.default_rng(seed)) for seed in range(12)], axis=0)
    assert corrected < 0 < apparent


@pytest.mark.parametrize("method", ["stepwise", "subsets"])
def test_a_real_predictor_is_always_selected_and_noise_is_not(method):
    data = pd.DataFrame(np.random.default_rng(3).normal(size=(200, 4)), columns=list("abcy")).eval("y = y + a")
    regression = regress(data, "y", list("abc"), selection={"methods": method, "criterion": "bic"})
    shares = regression.stability[method].inclusion
    assert shares["a"] == 1
    assert max(shares["b"], shares["c"]) < 0.5
