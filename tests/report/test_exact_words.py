"""Sentences at the edges: next to a benchmark, with look-alike names, and with several reasons at once."""

import re
from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd
import pytest

from regpipe import regress
from regpipe.inference.records import Reason
from regpipe.verdicts.standing import Standing
from reports import document, page_one, prose
from support import survey


@pytest.mark.parametrize(("f2", "words"), [(0.0199, "negligible, f ² = 0.0199"), (0.349, "medium, f ² = 0.349")])
def test_an_effect_just_under_a_benchmark_is_printed_under_it(f2, words):
    x = np.resize([1.0, -1], 4000)
    noise = np.resize([1.0, 1, -1, -1], 4000)
    report = document(regress(pd.DataFrame({"x": x, "y": f2**0.5 * x + noise}), "y", ["x"]))
    assert words in " ".join(prose(report).split())


def test_a_standardized_moderator_is_probed_at_zero():
    data = survey(200)
    data["z"] = (data.stress - data.stress.mean()) / data.stress.std()
    data["mood"] += data.sleep * data.z
    text = prose(document(regress(data, "mood", ["sleep*z"])))
    assert re.findall(r"At z = (\S+),", text) == ["−1.00", "0.00", "1.00"]


def test_predictors_whose_names_differ_only_in_case_are_both_named():
    data = survey()
    data = data.assign(x=data.sleep, X=data.sleep + data.w / 100)
    assert "x and X overlap heavily" in page_one(document(regress(data, "mood", ["x", "X"])))


def test_each_untested_term_has_its_reason():
    regression = regress(survey(), "mood", ["sleep", "stress", "w"])
    regression.settings["plots"] = True
    reasons = {"sleep": Reason.LEVERAGE_ONE, "stress": Reason.RESTS_ON_FEW_CLUSTERS}
    terms = dict(regression.enter.terms)
    for name, reason in reasons.items():
        terms[name] = replace(terms[name], p=nan, reasons={"p": reason})
    report = document(regression, replace(regression.results, enter=replace(regression.enter, terms=terms)))
    because = dict(re.findall(r"(\w+) could not be tested, because ([^.]+)", page_one(report)))
    assert "cluster" in because["Stress"]
    assert "cluster" not in because["Sleep"]


@pytest.mark.parametrize(("cases_per_row", "is_bundled"), [(150, True), (300, False)])
def test_bundles_are_mentioned_only_where_cases_were_bundled(cases_per_row, is_bundled):
    """Up to 20,000 cases, counts become repeated rows, which are bundled. Above that, cases are drawn by count."""
    keys = {"weights": {"column": "count", "kind": "frequency"}, "selection": {"methods": "backward", "resamples": 8}}
    regression = regress(survey().assign(count=cases_per_row), "mood", ["sleep", "w"], **keys)
    assert ("bundles" in prose(document(regression))) == is_bundled


def test_a_borderline_finding_names_only_the_refits_in_which_it_changes():
    regression = regress(survey(), "mood", ["sleep", "stress"])
    regression.settings["plots"] = True
    results = regression.results
    sleep, stress = (claim for claim in results.standing.claims if claim.about == "coefficient")

    def judged(claim, verdict, **alternatives):
        return replace(claim, robustness=replace(claim.robustness, verdict=verdict, alternatives=alternatives))

    fragile = judged(sleep, "fragile", hc3="borderline", refit="fragile")
    borderline = judged(stress, "borderline", hc3="stands", refit="borderline")
    vars(results)["standing"] = Standing([fragile, borderline])
    text = " ".join(page_one(document(regression, results, identifies=True)).split())
    assert "stress is borderline, as it changes when the model is refitted without the three most" in text
