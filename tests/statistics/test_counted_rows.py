"""Large frequency weights give the numbers of repeated rows, without the rows."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from regpipe import regress
from regpipe.archive.compare import Comparison
from regpipe.data.sample import score
from reports import document, prose
from support import survey

WEIGHTS = {"weights": {"column": "times", "kind": "frequency"}}
SCALES = {"calm": {"items": "q1 to q4", "range": [1, 5], "reverse": "q2"}}


def counted_survey(most=6):
    data = survey(60).assign(times=np.random.default_rng(1).integers(0, most, 60))
    data.loc[:3, "stress"] = None
    return data


def both_ways(monkeypatch, predictors, data, **keys):
    repeated = regress(data, "mood", predictors, scales=SCALES, **WEIGHTS, **keys)
    repeated.settings["plots"] = True
    assert len(repeated.results.description.accounts.exclusions) == 1
    assert repeated.sample.design.counts is None
    monkeypatch.setattr(score, "MOST_REPEATED", 0)
    counted = regress(data, "mood", predictors, scales=SCALES, **WEIGHTS, **keys)
    assert len(counted.sample) < 60 < len(repeated.sample)
    return repeated, counted


@pytest.mark.parametrize(
    ("predictors", "keys"),
    [
        (["sleep*stress", "site", "calm"], {"predict": [{"sleep": 7, "stress": 2, "site": "east", "calm": 9}]}),
        (
            ["sleep", "sleep^2", "stress"],
            {"standard_errors": "hc3", "selection": {"methods": "stepwise", "resamples": 0}},
        ),
        (["sleep", "stress"], {"standard_errors": "hc1", "by": "sex"}),
        (["sleep", "stress"], {"cluster": "school", "validation": {"folds": 3}}),
        (["sleep", "stress", "calm"], {"intercept": False, "power": {"f2": 0.1}}),
    ],
)
def test_every_number_and_sentence_is_that_of_repeated_rows(monkeypatch, predictors, keys):
    repeated, counted = both_ways(monkeypatch, predictors, counted_survey(), **keys)
    assert prose(document(counted)) == prose(document(repeated))
    assert list(map(str, Comparison().differences(repeated.to_dict(), counted.to_dict()))) == []
    assert counted.case_table().to_numpy() == approx(
        repeated.case_table().drop_duplicates("row").to_numpy(), nan_ok=True
    )


def test_resampling_draws_cases_and_not_rows(monkeypatch):
    search = {"methods": "backward", "criterion": "p", "resamples": 150}
    keys = {"bootstrap": 2000, "validation": {"folds": 5}, "selection": search, "standard_errors": "hc1"}
    repeated, counted = both_ways(monkeypatch, ["sleep", "stress", "w"], counted_survey(12), **keys)
    for name in ("sleep", "w"):
        expected = repeated.bootstrap.beta[name]
        assert vars(counted.bootstrap.beta[name]) == approx(vars(expected), abs=expected.se / 4)
    assert counted.validation.cross_validation.n == repeated.validation.cross_validation.n
    assert counted.validation.cross_validation.r2 == approx(repeated.validation.cross_validation.r2, abs=0.015)
    assert counted.stability["backward"].inclusion == approx(repeated.stability["backward"].inclusion, abs=0.15)


def test_memory_follows_the_rows_and_not_the_cases():
    data = counted_survey(300_000)
    keys = {"bootstrap": 200, "validation": {"folds": 10}, "by": "sex"}
    document(regress(counted_survey(), "mood", ["sleep", "stress"], **WEIGHTS))  # so that imports are not counted
    tracemalloc.start()
    regression = regress(data, "mood", ["sleep", "stress", "site"], **WEIGHTS, **keys)
    document(regression)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert regression.enter.n == data.times[4:].sum() > 8_000_000
    assert peak < 30_000_000


@pytest.mark.parametrize("times", [30, 2_000_000])
def test_groups_with_as_many_rows_as_coefficients_fit_perfectly(times):
    data = pd.DataFrame({"g": list("aabb"), "x": [0, 1, 0, 1], "y": [1, 2, 2, 5], "times": times})
    groups = regress(data, "y", ["x"], by="g", **WEIGHTS).groups
    assert groups.differences.overall.reason == "perfect_fit"
    assert [group.enter.coefficients["x"].b for group in groups.results.values()] == approx([1, 3])
