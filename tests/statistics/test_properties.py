"""Seeded properties, second opinions, and brute force in place of each shortcut."""

from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

from regpipe import StudyError, regress
from regpipe.archive.compare import Comparison
from regpipe.diagnostics import normality
from regpipe.inference.records import Reason
from regpipe.models.linear import resampling
from regpipe.numerics import distributions
from support import survey

TERMS = ["sleep*stress", "site"]
SEEDS = range(4)


def differences(first, second, *ignored):
    def compared(regression):
        return {key: value for key, value in regression.to_dict().items() if key not in ignored}

    return [str(difference) for difference in Comparison().differences(compared(first), compared(second))]


def sse(data, terms, outcome="mood"):
    return smf.ols(f"{outcome} ~ {' + '.join(['1', *terms])}", data).fit().ssr


@pytest.mark.parametrize("seed", SEEDS)
def test_statsmodels_agrees(seed):
    data = survey(60, seed)
    ours = regress(data, "log(mood)", ["sleep", "sqrt(stress)", "sleep^2", "site"], center=[]).enter
    theirs = smf.ols("np.log(mood) ~ sleep + np.sqrt(stress) + I(sleep**2) + site", data).fit()
    assert sorted(estimate.t for estimate in ours.coefficients.values()) == approx(sorted(theirs.tvalues))
    assert (ours.r2, ours.f, ours.p) == approx((theirs.rsquared, theirs.fvalue, theirs.f_pvalue))
    assert ours.press == approx(theirs.get_influence().ess_press)


def test_without_an_intercept_r2_is_uncentred():
    ours = regress(survey(), "mood", ["sleep"], intercept=False).enter
    theirs = smf.ols("mood ~ 0 + sleep", survey()).fit()
    assert (ours.r2, ours.adj_r2, ours.f) == approx((theirs.rsquared, theirs.rsquared_adj, theirs.fvalue))


@pytest.mark.parametrize("seed", SEEDS)
def test_column_order_changes_nothing(seed):
    data = survey(50, seed)
    shuffled = data.sample(frac=1, axis=1, random_state=seed)
    assert regress(data, "mood", TERMS).to_dict() == regress(shuffled, "mood", TERMS).to_dict()


@pytest.mark.parametrize("seed", SEEDS)
def test_row_order_changes_only_row_numbers(seed):
    data = survey(50, seed).assign(wave=np.arange(50))
    in_order = regress(data, "mood", TERMS, id="who", order="wave")
    shuffled = regress(data.sample(frac=1, random_state=seed), "mood", TERMS, id="who", order="wave")
    found = differences(in_order, shuffled)
    assert found
    assert all(line.split()[0].endswith(".row") for line in found)


@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e7)])
def test_units_change_no_test(factor, shift):
    data = survey()
    selection = {"methods": ["backward", "subsets"], "resamples": 0}
    original = regress(data, "mood", TERMS, selection=selection)
    rescaled = regress(data.assign(sleep=data.sleep * factor + shift), "mood", TERMS, selection=selection)

    def slopes(regression):
        return regression.coefficient_table()[["t", "p", "beta", "partial"]][1:].to_numpy()

    assert slopes(rescaled) == approx(slopes(original), rel=1e-5)
    assert rescaled.case_table().cooks_d.to_numpy() == approx(original.case_table().cooks_d.to_numpy(), rel=1e-5)
    for method in selection["methods"]:
        assert rescaled.selection[method].selected == original.selection[method].selected


def test_frequency_weights_equal_repeated_rows():
    data = survey(40).assign(times=np.arange(40) % 4)
    keys = {"bootstrap": 200, "validation": {"folds": 4}}
    weighted = regress(data, "mood", TERMS, weights={"column": "times", "kind": "frequency"}, **keys)
    repeated = regress(data.loc[data.index.repeat(data.times)], "mood", TERMS, **keys)
    assert not differences(weighted, repeated, "weights", "sample", "missing", "influence", "assumptions")
    assert (weighted.scored.accounts.excluded, weighted.scored.accounts.analysed, weighted.enter.n) == (10, 30, 60)


def test_the_size_of_sampling_weights_changes_nothing():
    weights = {"column": "w", "kind": "sampling"}
    small = regress(survey(), "mood", TERMS, weights=weights)
    large = regress(survey().eval("w = w * 5000"), "mood", TERMS, weights=weights)
    assert not differences(small, large)


def exact_fit(x, y):
    rows = [[Fraction(value) for value in (*row, target)] for row, target in zip(x.tolist(), y.tolist(), strict=True)]
    size = x.shape[1]
    gram = [[sum(row[i] * row[j] for row in rows) for j in range(size + 1)] for i in range(size)]
    for i in range(size):
        gram[i] = [value / gram[i][i] for value in gram[i]]
        for j in set(range(size)) - {i}:
            gram[j] = [a - gram[j][i] * b for a, b in zip(gram[j], gram[i], strict=True)]
    return [float(row[-1]) for row in gram]


@pytest.mark.parametrize(("degree", "start", "noise"), [(5, 0, 1e7), (6, 30, 1e3), (3, 2000, 1)])
def test_ill_conditioned_polynomials_keep_twelve_digits(degree, start, noise):
    x = np.arange(start, start + 25.0)
    powers = np.vander(x, degree + 1, increasing=True)
    y = powers.sum(axis=1) + np.round(np.random.default_rng(1).normal(0, noise, 25))
    fit = regress(pd.DataFrame({"x": x, "y": y}), "y", [f"x^{i}" for i in range(1, degree + 1)], center=[]).enter
    assert [estimate.b for estimate in fit.coefficients.values()] == approx(exact_fit(powers, y), rel=1e-12)


def test_a_perfect_fit_has_no_tests():
    entry = regress(survey().eval("mood = 0.1 + 0.3 * sleep"), "mood", ["sleep", "stress"]).to_dict()
    assert entry["enter"]["perfect"]
    assert entry["enter"]["coefficients"]["sleep"]["b"] == approx(0.3)
    assert entry["enter"]["coefficients"]["sleep"]["reasons"]["p"] == "perfect_fit"
    assert (entry["influence"], entry["reasons"]["influence"]) == (None, "perfect_fit")


def test_a_case_of_leverage_one_costs_only_its_own_coefficient():
    data = survey()
    data.loc[0, "site"] = "zoo"
    regression = regress(data, "mood", ["sleep", "site"], standard_errors="hc3")
    others = smf.ols("mood ~ sleep + site", data[1:]).fit(cov_type="HC3")
    assert regression.enter.coefficients["site[zoo]"].reason == Reason.LEVERAGE_ONE
    assert regression.enter.coefficients["sleep"].se == approx(others.bse["sleep"])
    assert regression.case_table().cooks_d.isna().tolist() == [True] + [False] * 79


def test_the_refit_leaves_out_the_three_largest_cooks_distances():
    data = survey()
    top = smf.ols("mood ~ sleep + stress", data).fit().get_influence().cooks_distance[0].argsort()[::-1][:3]
    influence = regress(data, "mood", ["sleep", "stress"], id="who").influence
    assert [case.case for case in influence.most_influential] == data.who[top].tolist()
    assert influence.without_most_influential == approx(
        smf.ols("mood ~ sleep + stress", data.drop(top)).fit().params.to_dict()
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_subsets_match_brute_force(seed):
    data = survey(40, seed)
    terms = ["sleep", "stress", "site", "sex", "q1", "q2", "q3", "w"]
    columns = {term: pd.get_dummies(data[[term]], drop_first=True).to_numpy(float) for term in terms}

    def aic(chosen):
        x = np.column_stack([np.ones(40), *(columns[term] for term in chosen)])
        return 40 * np.log(np.linalg.lstsq(x, data.mood)[1][0] / 40) + 2 * x.shape[1]

    subsets = [subset for size in range(9) for subset in combinations(terms, size)]
    best = min((subset for subset in subsets if "sex" in subset), key=aic)
    found = regress(data, "mood", terms, selection={"methods": "subsets", "always": "sex"}).selection["subsets"]
    assert (found.selected, found.fit.step_aic) == (list(best), approx(aic(best)))


def test_selection_keeps_the_parts_of_a_product():
    data = survey(200)
    data["mood"] = (data.sleep - data.sleep.mean()) * (data.stress - data.stress.mean()) + data.w
    found = regress(data, "mood", ["sleep*stress"], selection={"methods": ["backward", "subsets"]}).selection
    assert all(selection.selected == ["sleep", "stress", "sleep:stress"] for selection in found.values())


def test_selection_by_p_uses_the_models_robust_tests():
    regression = regress(
        survey(), "mood", ["sleep", "w", "sex"], cluster="school", selection={"methods": "backward", "criterion": "p"}
    )
    candidates = regression.selection["backward"].trace[0].candidates
    assert candidates == approx({f"-{name}": term.p for name, term in regression.enter.terms.items()})


def test_log_p_keeps_its_order_where_p_underflows():
    found = distributions.f_log_p(np.array([1300.0, 1e4, 1e5]), df1=np.ones(3), df2=np.full(3, 1e5))
    assert found[0] == approx(np.log(stats.f.sf(1300, 1, 1e5)))
    assert found[2] < found[1] < -4000


def test_lmg_averages_over_the_orders_that_respect_a_product():
    data = survey()
    terms = ["sleep", "stress", "sleep:stress", "site"]
    gains = []
    for order in permutations(terms):
        if order.index("sleep:stress") > max(order.index("sleep"), order.index("stress")):
            before = order[: order.index("site")]
            gains.append(sse(data, before) - sse(data, [*before, "site"]))
    regression = regress(data, "mood", terms)
    assert regression.probes.importance["site"].lmg == approx(np.mean(gains) / sse(data, []))
    assert sum(share.lmg for share in regression.probes.importance.values()) == approx(regression.enter.r2)


def test_at_a_johnson_neyman_bound_p_is_alpha():
    data = survey(150).eval("mood = w + 0.2 * (sleep - 7) * (stress - 5)")
    found = regress(data, "mood", ["sleep*stress"], alpha=0.01).probes.johnson_neyman["sleep:stress"]
    assert [region.significant for region in found.regions] == [True, False, True]
    for bound in found.bounds:
        at_bound = smf.ols("mood ~ sleep * shifted", data.assign(shifted=data.stress - bound)).fit()
        assert at_bound.pvalues["sleep"] == approx(0.01)


def test_turning_point():
    data = survey().eval("mood = w - (sleep - 7) ** 2")
    b = smf.ols("mood ~ sleep + I(sleep**2)", data).fit().params.to_numpy()
    (point,) = regress(data, "mood", ["sleep", "sleep^2"]).probes.curves["sleep"].turning_points
    assert (point.at, point.maximum, point.observed) == (approx(-b[1] / b[2] / 2), True, True)


def test_centring_is_left_out_where_it_would_change_the_fit():
    assert not regress(survey(), "mood", ["sleep", "sleep:stress"]).model.coding.centers
    assert len(regress(survey(), "mood", ["sleep*stress"]).model.coding.centers) == 2


def test_as_many_folds_as_cases_is_press():
    regression = regress(survey(30), "mood", TERMS, validation={"folds": 30})
    assert regression.validation.cross_validation.r2 == approx(regression.enter.predicted_r2)


def test_extrapolation_by_range_and_by_leverage():
    data = survey().eval("twin = sleep + w / 20")
    unlike_any = {"sleep": data.sleep.min(), "twin": data.twin.max()}
    cases = [{"sleep": 7, "twin": 7.08}, {"sleep": 30, "twin": 30}, unlike_any]
    found = regress(data, "mood", ["sleep", "twin"], predict=cases).predictions.first
    assert [case.outside_range for case in found] == [[], ["sleep", "twin"], []]
    assert [case.high_leverage for case in found] == [False, True, True]


@pytest.mark.parametrize("unit", [1e-40, 1, 1e40])
def test_shapiro_wilk_is_free_of_units(unit):
    values = np.random.default_rng(0).exponential(size=40)
    test = normality.shapiro_wilk(values * unit)
    assert (test.statistic, test.p) == approx(tuple(stats.shapiro(values)), rel=1e-9)


def test_constant_residuals_are_not_called_normal():
    assert normality.shapiro_wilk(np.full(20, 3.0)).reason == Reason.TOO_FEW_VALUES


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("most", "reason"), [(100, None), (15_000, Reason.TOO_MANY_CASES)])
def test_shapiro_wilk_of_counted_rows_is_that_of_their_cases(most, reason):
    rng = np.random.default_rng(most)
    values = rng.standard_t(4, 40)
    counts = rng.integers(1, most, 40)
    counts[values.argmax()] = 1  # so that the outermost weights matter
    counted = normality.shapiro_wilk(values, counts)
    repeated = normality.shapiro_wilk(np.repeat(values, counts))
    assert (counted.statistic, counted.p) == approx((repeated.statistic, repeated.p), rel=1e-7, nan_ok=True)
    assert counted.reason == repeated.reason == reason


@pytest.mark.parametrize("keys", [{}, {"cluster": "school", "standard_errors": "cr1"}])
def test_resampling_gives_the_same_when_sums_are_not_kept(keys, monkeypatch):
    kept = regress(survey(), "mood", TERMS, bootstrap=100, **keys).bootstrap
    monkeypatch.setattr(resampling, "_KEPT_CELLS", 0)
    monkeypatch.setattr(resampling, "_LOOPED_UNITS", 0)
    monkeypatch.setattr(resampling, "CHUNK_CELLS", 200)
    streamed = regress(survey(), "mood", TERMS, bootstrap=100, **keys).bootstrap
    assert vars(streamed.beta["sleep"]) == approx(vars(kept.beta["sleep"]))


def test_the_bootstrap_equals_refitting_and_counts_lost_levels():
    data = survey(30)
    rng = np.random.default_rng(7)
    data.loc[:1, "site"] = "zoo"
    samples = [data.iloc[rng.integers(30, size=30)] for _ in range(100)]
    whole = [sample for sample in samples if sample.site.nunique() == 4]
    betas = []
    for sample in whole:
        slope = smf.ols("mood ~ sleep + site", sample).fit().params["sleep"]
        betas.append(slope * sample.sleep.std() / sample.mood.std())
    drawn = regress(data, "mood", ["sleep", "site"], bootstrap=100, seed=7).bootstrap
    assert drawn.lost == 100 - len(whole) > 0
    assert drawn.beta["sleep"].se == approx(np.std(betas, ddof=1))


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        ("w = w - 1", {"weights": {"column": "w", "kind": "sampling"}}, "cannot be negative"),
        ("w = 0", {"weights": {"column": "w", "kind": "precision"}}, "zero or missing"),
        ("w = w", {"weights": {"column": "w", "kind": "frequency"}}, "whole numbers"),
        ("school = 1", {"cluster": "school"}, "one cluster"),
        ("stress = 3", {}, '"stress" is 3 in all 80'),
        ("stress = 60 * sleep + 1", {}, '"sleep" and "stress" are exactly redundant'),
        (
            "w = w",
            {"weights": {"column": "w", "kind": "sampling"}, "selection": {"methods": "backward"}},
            "criterion: p",
        ),
        ("w = w", {"weights": "w"}, "state the kind"),
        ("w = w", {"predict": [{"sleep": 7}]}, 'no value for "stress"'),
        ("w = w", {"compare": [["sleep", "strss"]]}, 'Did you mean "stress"'),
        ("w = w", {"by": "who"}, "2 to 20 groups"),
    ],
)
def test_refusals(change, keys, message):
    with pytest.raises(StudyError, match=message):
        regress(survey().eval(change), "mood", ["sleep", "stress"], **keys)


@pytest.mark.parametrize("site", ["east", "west"])
def test_an_empty_combination_of_categories_is_named(site):
    data = survey().query("site != @site or sex != 'm'")
    with pytest.raises(StudyError, match=f'none where site is "{site}" and sex is "m"'):
        regress(data, "mood", ["site*sex"])


def test_redundant_categories_are_named_as_the_study_names_them():
    data = survey().assign(region=lambda d: d.site.replace("west", "east"))
    with pytest.raises(StudyError, match='"site" and "region" are exactly redundant'):
        regress(data, "mood", ["sleep", "site", "region"])


def test_an_empty_sample_names_the_variables_with_gaps():
    data = survey().assign(sleep=lambda d: d.sleep.where(d.index < 30), w=lambda d: d.w.where(d.index >= 30))
    with pytest.raises(StudyError, match=r'"sleep" \(50\) and "w" \(30\)'):
        regress(data, "mood", ["w", "stress", "sleep"])


def test_a_log_of_zero_names_its_cases():
    data = survey()
    data.loc[4, "stress"] = 0
    with pytest.raises(StudyError, match="0 in case P005"):
        regress(data, "mood", ["log(stress)"], id="who")
