"""Every sentence of the Results that states a direction or a significance, on data with the answer planted in them.

The error is made orthogonal to the predictors, so the sample has exactly the planted slopes or t values.
"""

import re
from itertools import dropwhile, takewhile

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.multitest import multipletests

from regpipe import regress
from regpipe.report.document import Heading, Paragraph, Table, plain_text
from reports import document, page_one

# With about 120 cases its p is .02, so alpha alone decides whether it is significant.
T = 2.35
either_sign = pytest.mark.parametrize("sign", [1, -1])
either_decision = pytest.mark.parametrize(("alpha", "significant"), [(0.05, True), (0.01, False)])


def predictors(n=120):
    """x and z have a mean of 0 and an SD of 1, and the levels of each category are equally frequent."""
    values = np.random.default_rng(1).normal(size=(n, 2))
    data = pd.DataFrame((values - values.mean(axis=0)) / values.std(axis=0, ddof=1), columns=["x", "z"])
    return data.assign(two=np.resize(["a", "b"], n), three=np.resize(["k", "l", "m"], n))


def with_slopes(data, formula, slopes, error_sd=1.0):
    """Adds a y whose regression on the formula has these coefficients, and 0 for the others."""
    noise = np.random.default_rng(2).normal(size=len(data))
    fit = smf.ols(f"y ~ {formula}", data.assign(y=noise)).fit()
    planted = pd.DataFrame(fit.model.exog, columns=fit.params.index)[list(slopes)] @ pd.Series(slopes)
    return data.assign(y=planted + error_sd * fit.resid / np.sqrt(fit.scale))


def with_t_values(data, formula, t_values):
    errors = smf.ols(f"y ~ {formula}", with_slopes(data, formula, dict.fromkeys(t_values, 1.0))).fit().bse
    return with_slopes(data, formula, {name: t * errors[name] for name, t in t_values.items()})


def report_of(data, terms=(), **keys):
    return document(regress(data, "y", terms, **keys))


def results_blocks(report):
    def is_section(block):
        return isinstance(block, Heading) and block.level == 1

    def is_before_results(block):
        return not (is_section(block) and plain_text(block.text) == "Results")

    _, *later = dropwhile(is_before_results, report.blocks)
    return list(takewhile(lambda block: not is_section(block), later))


def results_text(report):
    return "\n".join(plain_text(block.text) for block in results_blocks(report) if isinstance(block, Paragraph))


def said(data, terms=(), **keys):
    return results_text(report_of(data, terms, **keys))


def printed(value):
    return f"{value:.2f}".replace("-", "−")


def number(text):
    return float(text.replace("−", "-"))


# The model as a whole


@either_decision
def test_the_model_is_significant_or_not(alpha, significant):
    report = report_of(with_t_values(predictors(), "x", {"x": T}), ["x"], alpha=alpha)
    text = results_text(report)
    assert ("The model accounted for a statistically significant share" in text) == significant
    assert ("so the null hypothesis was rejected" in text) == significant
    assert ("The effect was small" in text) == significant
    assert ("The model did not account for a statistically significant share" in text) != significant
    assert ("so the null hypothesis was not rejected" in text) != significant
    assert ("In 120 cases, x accounted for 4.5% of the variance in y" in page_one(report)) == significant
    assert ("In 120 cases, x did not account for a statistically significant" in page_one(report)) != significant


@pytest.mark.parametrize(
    ("f2", "size"),
    [
        (0.019, "negligible"),
        (0.021, "small"),
        (0.036, "small"),
        (0.144, "small"),
        (0.156, "medium"),
        (0.344, "medium"),
        (0.356, "large"),
    ],
)
def test_the_size_of_the_effect_follows_cohens_benchmarks(f2, size):
    data = with_t_values(predictors(402), "x", {"x": np.sqrt(f2 * 400)})  # f² is t² over the error df
    report = report_of(data, ["x"])
    stated_size, stated_f2 = re.search(r"The effect was (\w+), f\s² = ([\d.]+)", results_text(report)).groups()
    assert stated_size == size
    assert number(stated_f2) == pytest.approx(f2, abs=0.005)
    assert f"a {size} effect by Cohen’s benchmarks" in page_one(report)


@pytest.mark.parametrize(("t", "is_worse"), [(0.2, True), (6, False)])
def test_a_model_predicts_worse_than_the_mean_or_not(t, is_worse):
    data = with_t_values(predictors(), "x", {"x": t})
    fit = smf.ols("y ~ x", data).fit()
    assert (fit.get_influence().ess_press > fit.centered_tss) == is_worse
    assert ("predicts new cases worse than the mean does" in said(data, ["x"])) == is_worse


# Single terms


@pytest.mark.parametrize(("rising", "falling"), ["xz", "zx"])
def test_each_association_has_the_sign_of_its_slope(rising, falling):
    report = report_of(with_slopes(predictors(), "x + z", {rising: 0.6, falling: -0.8}), ["x", "z"])
    assert f"{rising} was positively associated with y, b = 0.60" in results_text(report)
    assert f"{falling} was negatively associated with y, b = −0.80" in results_text(report)
    assert f"higher {rising} went with higher y, and higher {falling} with lower y" in page_one(report)


@either_sign
@either_decision
def test_only_a_significant_slope_has_a_direction(sign, alpha, significant):
    text = said(with_t_values(predictors(), "x + z", {"x": sign * T, "z": 8}), ["x", "z"], alpha=alpha)
    assert bool(re.search(r"\bx was \w+ associated with y", text)) == significant
    assert (f"The null hypothesis was not rejected for x, t(117) = {printed(sign * T)}" in text) != significant


@pytest.mark.parametrize(("b", "direction"), [(0.7, "positive"), (-0.7, "negative")])
def test_a_slope_through_the_origin(b, direction):
    text = said(with_slopes(predictors(), "0 + x", {"x": b}), ["x"], intercept=False)
    assert f"The slope of x through the origin was {direction}, b = {printed(b)}" in text


@either_decision
def test_the_outcome_differs_by_a_category_or_not(alpha, significant):
    text = said(with_t_values(predictors(), "two", {"two[T.b]": T}), ["two"], alpha=alpha)
    assert (f"y differed by two, F(1, 118) = {printed(T**2)}" in text) == significant
    assert (f"The null hypothesis was not rejected for two, F(1, 118) = {printed(T**2)}" in text) != significant


def test_many_terms_are_sorted_into_the_strongest_and_those_not_significant():
    names = [f"v{i}" for i in range(15)]
    data = pd.DataFrame(np.random.default_rng(3).normal(size=(120, 15)), columns=names)
    t_values = [3, -9, 8, 0.5, -7, 6, -1.5, -3.5, 5, 1, -5.5, 6.5, 0.2, -7.5, -0.8]
    data = with_t_values(data, " + ".join(names), dict(zip(names, t_values, strict=True)))
    text = said(data, names)
    assert "10 of the 15 terms were statistically significant" in text
    assert re.findall(r"(v\d+) was positively", text) == ["v2", "v5", "v8", "v11"]
    assert re.findall(r"(v\d+) was negatively", text) == ["v1", "v4", "v10", "v13"]
    least = re.search(r"v3, v6, v9, v12, and v14 were not significant, all ps ≥ (\.\d+)", text)[1]
    assert 0 <= smf.ols(f"y ~ {' + '.join(names)}", data).fit().pvalues["v6"] - number(least) < 0.001


@either_decision
def test_a_part_of_a_product_is_significant_at_the_means_or_not(alpha, significant):
    text = said(with_t_values(predictors(), "x * z", {"x": T, "x:z": 6}), ["x*z"], alpha=alpha)
    assert ("There, x was significant" in text) == significant
    assert not re.search(r"(?<!× )\bz was significant", text)


@either_decision
def test_a_product_without_its_parts_shows_no_interaction(alpha, significant):
    text = said(with_t_values(predictors(), "x:z", {"x:z": T}), ["x:z"], alpha=alpha)
    assert ("The term x × z was significant" in text) == significant
    assert ("without x and z in the model that is no sign of an interaction" in text) == significant
    assert ("The term x × z did not significantly improve the fit" in text) != significant


@either_sign
def test_the_equation_has_the_signs_of_the_coefficients(sign):
    data = with_slopes(predictors(), "x + z", {"Intercept": sign * 3, "x": sign * -0.6, "z": sign * 0.8})
    expected = {1: "3.00 − 0.60 × x + 0.80 × z", -1: "−3.00 + 0.60 × x − 0.80 × z"}
    assert f"Predicted y = {expected[sign]}" in said(data, ["x", "z"])


@pytest.mark.parametrize(("larger", "smaller"), ["xz", "zx"])
def test_the_term_with_the_largest_share(larger, smaller):
    data = with_slopes(predictors(), "x + z", {larger: -1.5, smaller: 0.5})
    assert f"{larger} had the largest share" in said(data, ["x", "z"])


@pytest.mark.parametrize(("slope_of_z", "change"), [(-3, "changed sign"), (-1, "grew stronger")])
def test_suppression_reverses_or_strengthens(slope_of_z, change):
    data = predictors()
    data = with_slopes(data.assign(z=0.7 * data.x + 0.7 * data.z), "x + z", {"x": 1, "z": slope_of_z})
    stated, r = re.search(r"association of x (\w+ \w+) once .*? from r = (\S+) to", said(data, ["x", "z"])).groups()
    assert stated == change
    assert number(r) == pytest.approx(data.x.corr(data.y), abs=0.005)


# Plain words


@pytest.mark.parametrize(("b", "direction"), [(0.9, "higher"), (-0.9, "lower")])
def test_plain_words_give_the_strongest_slope(b, direction):
    text = said(with_slopes(predictors(), "x + z", {"x": -b / 2, "z": b}), ["x", "z"])
    assert f"the one that was one unit higher on z was predicted to be 0.90 units {direction} on y." in text


@pytest.mark.parametrize(("gain", "direction"), [(1.5, "higher"), (-1.5, "lower")])
def test_plain_words_for_a_logged_predictor(gain, direction):
    data = with_slopes(predictors(), "x", {"x": gain})
    text = said(data.assign(x=2**data.x), ["log(x)"])
    assert f"the one that was twice as high on x was predicted to be 1.50 units {direction} on y." in text


@pytest.mark.parametrize(("factor", "difference"), [(2, "100.00% higher"), (0.5, "50.00% lower")])
def test_plain_words_for_a_logged_outcome(factor, difference):
    data = with_slopes(predictors(), "x", {"x": np.log(factor)})
    report = document(regress(data.assign(y=np.exp(data.y)), "log(y)", ["x"]))
    assert f"one unit higher on x was predicted to be {difference} on y." in results_text(report)


# Steps


@either_decision
def test_the_first_step_is_significant_or_not(alpha, significant):
    data = with_t_values(predictors(), "x", {"x": T})
    text = said(data, blocks={"First": ["x"], "Then": ["z"]}, alpha=alpha)
    verdict = "" if significant else "which was not significant, "
    assert f"the block First accounted for 4.5% of the variance in y, {verdict}F(1, 118) = {printed(T**2)}" in text


@either_decision
def test_a_later_step_is_judged_by_what_it_adds(alpha, significant):
    data = with_t_values(predictors(), "x + z", {"x": 9, "z": T})  # so the model is significant at every step
    text = said(data, blocks={"First": ["x"], "Then": ["z"]}, alpha=alpha)
    verdict = "significantly improved" if significant else "did not significantly improve"
    assert re.search(rf"In Step 2, adding Then {verdict} the fit, ΔR² = \S+ ΔF\(1, 117\) = {printed(T**2)}", text)


@pytest.mark.parametrize(("useful", "useless"), ["xz", "zx"])
def test_a_search_adds_what_helps_and_removes_what_does_not(useful, useless):
    data = with_t_values(predictors(), "x + z", {useful: 6, useless: 0.3})
    report = report_of(data, ["x", "z"], selection={"methods": ["backward", "forward"], "resamples": 0})
    start, end = (120 * np.log(smf.ols(f"y ~ {terms}", data).fit().ssr / 120) for terms in ("x + z", useful))
    assert f"Backward elimination kept {useful}," in results_text(report)
    assert f"lowering the AIC from {printed(start + 2 * 3)} to {printed(end + 2 * 2)}" in results_text(report)
    (trace,) = (block for block in report.blocks if isinstance(block, Table) and block.key.endswith("/trace"))
    assert [plain_text(row.cells[0]) for row in trace.rows if row.indented] == [
        "Start: all terms",
        f"Remove {useless}",
        "Start: no terms",
        f"Add {useful}",
    ]


# Means


@pytest.mark.parametrize(("difference", "direction"), [(1.25, "higher"), (-1.25, "lower")])
def test_one_of_two_means_is_the_higher(difference, direction):
    text = said(with_slopes(predictors(), "two", {"two[T.b]": difference}), ["two"])
    assert f"the mean for b was 1.25 {direction} than that for a" in text


@either_decision
def test_two_means_differ_or_not(alpha, significant):
    text = said(with_t_values(predictors(), "two", {"two[T.b]": T}), ["two"], alpha=alpha)
    assert ("higher than that for a" in text) == significant
    assert ("The two levels of two did not differ significantly" in text) != significant


def test_pairs_of_means_put_the_higher_level_and_the_clearest_difference_first():
    text = said(with_slopes(predictors(), "three", {"three[T.l]": 2, "three[T.m]": -1}), ["three"])
    assert "three of the three pairwise differences for three were significant" in text
    assert re.findall(r"the mean for (\w) was (\S+) higher than that for (\w)", text) == [
        ("l", "3.00", "m"),
        ("l", "2.00", "k"),
        ("k", "1.00", "m"),
    ]


@pytest.mark.parametrize(("t", "stated"), [(2.2, "none"), (2.7, "one")])
def test_pairs_of_means_are_judged_after_holms_correction(t, stated):
    data = with_t_values(predictors(), "three", {"three[T.l]": t, "three[T.m]": t / 2})
    p_values = smf.ols("y ~ three", data).fit().t_test([[0, 1, 0], [0, 0, 1], [0, 1, -1]]).pvalue
    assert (p_values < 0.05).sum() == 1
    assert multipletests(p_values, method="holm")[0].sum() == ["none", "one"].index(stated)
    assert f"{stated} of the three pairwise differences for three was significant" in said(data, ["three"])


# Moderation


@either_sign
@either_decision
def test_an_interaction_is_significant_or_not(sign, alpha, significant):
    text = said(with_t_values(predictors(), "x * z", {"x:z": sign * T}), ["x*z"], alpha=alpha)
    assert ("The x × z interaction was significant" in text) == significant
    assert ("the association of x with y depended on z" in text) == significant
    assert ("The term x × z did not significantly improve the fit" in text) != significant
    assert ("The slope of x did not vary significantly with z" in text) != significant


@pytest.mark.parametrize(("sign", "low", "high"), [(1, "negative", "positive"), (-1, "positive", "negative")])
def test_simple_slopes_along_a_quantity(sign, low, high):
    data = with_slopes(predictors(), "x * z", {"x": 0.1, "x:z": sign * 0.8})
    text = said(data.assign(z=data.z + 5), ["x*z"])
    assert re.findall(r"At z = (\S+), the slope was ([a-z ]+), b = (\S+),", text) == [
        ("4.00", low, printed(0.1 - sign * 0.8)),
        ("5.00", "not significant", "0.10"),
        ("6.00", high, printed(0.1 + sign * 0.8)),
    ]


@either_decision
def test_simple_slopes_within_levels(alpha, significant):
    data = with_t_values(predictors(), "two + two:x", {"two[a]:x": T, "two[b]:x": -T})
    expected = [("a", "positive"), ("b", "negative")]
    if not significant:
        expected = [("a", "not significant"), ("b", "not significant")]
    assert re.findall(r"At two = (\w), the slope was ([a-z ]+),", said(data, ["x*two"], alpha=alpha)) == expected


@either_decision
def test_an_interaction_varies_with_a_third_variable_or_not(alpha, significant):
    data = with_t_values(predictors(), "x * z * two", {"x:z:two[T.b]": T})
    text = said(data, ["x*z*two"], alpha=alpha)
    assert ("the interaction of x and z depended on two" in text) == significant
    assert ("The x × z interaction did not vary significantly with two" in text) != significant


@pytest.mark.parametrize(("present", "absent"), ["ab", "ba"])
def test_an_interaction_is_significant_at_one_level_of_a_third_variable(present, absent):
    t_values = {f"two[{present}]:x:z": -T, f"two[{absent}]:x:z": 1.7}
    text = said(with_t_values(predictors(), "two + two:(x * z)", t_values), ["x*z*two"])
    assert f"At two = {present}, it was significant, F(1, 112) = {printed(T**2)}" in text
    assert f"At two = {absent}, it was not significant, F(1, 112) = {printed(1.7**2)}" in text


def johnson_neyman_sentence(data):
    return re.search(r"Johnson and Neyman \(1936\), the slope was (.*?)\.(?: |$)", said(data, ["x*z"]), re.MULTILINE)[1]


def p_of_slope_at(data, z):
    return float(smf.ols("y ~ x * z", data).fit().t_test([0, 1, 0, z]).pvalue)


@pytest.mark.parametrize(("sign", "low", "high"), [(1, "negative", "positive"), (-1, "positive", "negative")])
def test_a_slope_is_significant_at_both_ends_of_the_moderator(sign, low, high):
    data = with_slopes(predictors(), "x * z", {"x": 0.3, "x:z": sign * 0.6})
    below, share_below, above, share_above = re.fullmatch(
        rf"significantly {low} where z was below (\S+) \((\S+)% of cases\), "
        rf"and significantly {high} where z was above (\S+) \((\S+)% of cases\)",
        johnson_neyman_sentence(data),
    ).groups()
    assert p_of_slope_at(data, number(below) - 0.01) < 0.05 < p_of_slope_at(data, number(below) + 0.01)
    assert p_of_slope_at(data, number(above) + 0.01) < 0.05 < p_of_slope_at(data, number(above) - 0.01)
    # A few cases may lie between a bound and its rounded value.
    assert number(share_below) == pytest.approx(100 * (data.z < number(below)).mean(), abs=2)
    assert number(share_above) == pytest.approx(100 * (data.z > number(above)).mean(), abs=2)


@pytest.mark.parametrize(("sign", "direction"), [(1, "positive"), (-1, "negative")])
def test_a_slope_is_significant_in_the_middle_of_the_moderator(sign, direction):
    data = with_t_values(predictors(), "x * z", {"x": sign * 2.8, "x:z": 0.1})
    pattern = rf"significantly {direction} where z was between (\S+) and (\S+) \(\S+ of cases\)"
    low, high = map(number, re.fullmatch(pattern, johnson_neyman_sentence(data)).groups())
    assert p_of_slope_at(data, low + 0.01) < 0.05 < p_of_slope_at(data, low - 0.01)
    assert p_of_slope_at(data, high - 0.01) < 0.05 < p_of_slope_at(data, high + 0.01)


@pytest.mark.parametrize(
    ("b", "expected"),
    [
        (3, "significantly positive over the whole observed range of z"),
        (-3, "significantly negative over the whole observed range of z"),
        (0.02, "not significant at any observed value of z"),
    ],
)
def test_a_slope_is_significant_everywhere_or_nowhere(b, expected):
    assert johnson_neyman_sentence(with_slopes(predictors(), "x * z", {"x": b, "x:z": 0.02})) == expected


# Curves


def parabola(bend, vertex):
    """y = 5 + bend (x - vertex)²."""
    slopes = {"Intercept": 5 + bend * vertex**2, "x": -2 * bend * vertex, "I(x ** 2)": bend}
    return with_slopes(predictors(), "x + I(x ** 2)", slopes)


@pytest.mark.parametrize(("bend", "turn"), [(-1, "maximum"), (1, "minimum")])
def test_a_curve_turns_at_a_maximum_or_a_minimum(bend, turn):
    assert f"It has a {turn} at 0.50, where the predicted y is 5.00." in said(parabola(bend, 0.5), ["x", "x^2"])
    assert f"It has a {turn} at 9.00, which lies outside the data" in said(parabola(bend, 9), ["x", "x^2"])


@either_decision
def test_curvature_is_significant_or_not(alpha, significant):
    text = said(with_t_values(predictors(), "x + I(x ** 2)", {"x": 1, "I(x ** 2)": T}), ["x", "x^2"], alpha=alpha)
    assert ("The term x² improved the fit" in text) == significant
    assert ("The term x² did not significantly improve the fit" in text) != significant
    assert ("The curvature was not significant" in text) != significant


# Comparisons of slopes and of groups


@pytest.mark.parametrize(("first", "second", "direction"), [(0.2, -0.9, "higher"), (-0.9, 0.2, "lower")])
def test_one_of_two_slopes_is_the_higher(first, second, direction):
    text = said(with_slopes(predictors(), "x + z", {"x": first, "z": second}), ["x", "z"], compare=[["x", "z"]])
    assert f"the slope of x was {direction} than that of z, Δb = {printed(first - second)}" in text


@either_decision
def test_two_slopes_differ_or_not(alpha, significant):
    # Beside the sum of the two, the coefficient of x is the difference of their slopes.
    data = with_t_values(predictors(), "x + I(x + z)", {"x": T, "I(x + z)": 5})
    text = said(data, ["x", "z"], compare=[["x", "z"]], alpha=alpha)
    assert ("the slope of x was higher than that of z" in text) == significant
    assert ("Their standardized slopes differed significantly" in text) == significant
    assert ("the slope of x did not differ significantly from that of z" in text) != significant
    assert ("Their standardized slopes did not differ significantly" in text) != significant


def test_raw_and_standardized_slopes_are_judged_apart():
    data = with_slopes(predictors(), "x + z", {"x": 1, "z": 1.05})
    text = said(data.assign(z=10 * data.z), ["x", "z"], compare=[["x", "z"]])
    assert "the slope of x was higher than that of z" in text
    assert "Their standardized slopes did not differ significantly" in text


@either_decision
def test_slopes_differ_between_groups_or_not(alpha, significant):
    text = said(with_t_values(predictors(), "x * two", {"x": 4, "x:two[T.b]": -T}), ["x"], by="two", alpha=alpha)
    verdict = "differed" if significant else "did not differ"
    assert f"the slopes {verdict} significantly between the groups, F(1, 116) = {printed(T**2)}" in text


@pytest.mark.parametrize(("differing", "alike"), ["xz", "zx"])
def test_only_the_slope_that_differs_between_groups_is_named(differing, alike):
    t_values = {"x": 5, "z": 5, f"{differing}:two[T.b]": -T, f"{alike}:two[T.b]": 1.7}
    text = said(with_t_values(predictors(), "(x + z) * two", t_values), ["x", "z"], by="two")
    assert re.findall(r"slope of (\w) differed, F\(1, 114\) = (\S+),", text) == [(differing, printed(T**2))]
