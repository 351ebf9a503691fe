"""Each sentence of page one, the diagnostics and the warnings, for data that were built to have a known answer."""

from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
from statsmodels.stats.stattools import durbin_watson

from regpipe import regress
from regpipe.inference.records import Test
from regpipe.report.document import Heading, Paragraph, Table, plain_text
from regpipe.report.sections import Options, write_section
from regpipe.verdicts.assumptions import assumption_checks
from reports import assert_well_formed, document, page_one
from support import ROOT

LOW_POWER = "With so few cases the test has little power"
NORMALITY = "Normality of the Residuals"
INFLUENCE = "Outliers and Influential Cases"
REMEDIES = "Remedies Tried"


class Report:
    """A model's report. `made_up` replaces some tests of its assumptions, which are then judged again."""

    def __init__(self, data, predictors, made_up=None, **keys):
        self.regression = regress(data, "y", predictors, **keys)
        self.regression.settings["plots"] = True
        self.results = self.regression.results
        if made_up:
            self.results = self._with_tests(made_up)
        self.document = document(self.regression, self.results)
        assert_well_formed(self.document)
        self.page_one = page_one(self.document)

    def _with_tests(self, made_up):
        results = self.results
        tests = replace(results.diagnosis.tests, **made_up)
        checks = assumption_checks(tests, results.enter, results.alpha, results.spec.errors)
        return replace(results, diagnosis=replace(results.diagnosis, tests=tests, checks=checks))

    def describe_as(self, **made_up):
        """Writes it again, with part of the description of its sample replaced."""
        self.results = replace(self.results, description=replace(self.results.description, **made_up))
        self.document = document(self.regression, self.results)
        self.page_one = page_one(self.document)

    def section(self, heading):
        """Its paragraphs, and the titles and notes of its tables and figures."""
        texts = []
        current_heading = None
        for block in self.document.blocks:
            if isinstance(block, Heading):
                current_heading = plain_text(block.text)
            elif current_heading == heading:
                texts += [block.text] if isinstance(block, Paragraph) else [block.title, block.note]
        return "\n".join(plain_text(text).removeprefix("Note. ") for text in texts)

    def table(self, name):
        tables = [block for block in self.document.blocks if isinstance(block, Table)]
        return next(table for table in tables if table.key.endswith(f"/{name}"))

    def rows(self, name):
        return [[plain_text(cell) for cell in row.cells] for row in self.table(name).rows]

    def check(self, name):
        """Its evidence and its verdict on page one."""
        return next(f"{evidence} | {verdict}" for check, evidence, verdict in self.rows("checks") if check == name)

    def console(self):
        section = write_section(ROOT, "main", {"main": self.results}, Options(True, True, 1))
        return "\n".join(plain_text(paragraph.text) for paragraph in section.fits[0].console)


def assert_says(text, *phrases):
    assert [phrase for phrase in phrases if phrase not in text] == [], text


def assert_never_says(text, *phrases):
    assert [phrase for phrase in phrases if phrase in text] == [], text


def unrelated(n=200, columns="xze"):
    """Normal columns whose means are exactly 0, whose SDs are 1, and whose correlations are 0."""
    drawn = np.random.default_rng(3).normal(size=(n, len(columns)))
    orthonormal, _ = np.linalg.qr(drawn - drawn.mean(axis=0))
    return pd.DataFrame(orthonormal * np.sqrt(n - 1), columns=list(columns))


def made(outcome="x - z + e", n=200):
    """Of the predictors x and z and the error e, with a factor g of two levels and a factor h of three."""
    data = unrelated(n)
    data["g"] = np.resize(["A", "B"], n)
    data["h"] = np.resize(["p", "q", "r"], n)
    data["t"] = np.arange(n)
    return data.assign(y=data.eval(outcome))


def at_every_x(errors, slope=1):
    """The same errors at each of ten values of x, so that they are the residuals, and neither bend nor fan out."""
    x = np.repeat(np.arange(10), len(errors))
    return pd.DataFrame({"x": x, "y": slope * x + np.tile(errors, 10)})


def quantiles(distribution, count):
    return distribution.ppf((np.arange(count) + 0.5) / count)


def in_clusters(clusters, size, spread=2):
    data = made(n=clusters * size)
    data["school"] = data.t // size
    data["y"] += spread * np.random.default_rng(1).normal(size=clusters)[data.school]
    return data


def in_groups(outcome, levels="AB", predictors="xz"):
    """Every group has the same predictors and errors, so its slopes are exactly those of `outcome`."""
    groups = [unrelated(100, [*predictors, "e"]).assign(g=level) for level in levels]
    data = pd.concat(groups, ignore_index=True)
    return data.assign(y=data.eval(outcome))


@pytest.fixture(scope="module")
def sound():
    return Report(made(), ["x", "z"])


@pytest.fixture(scope="module")
def small():
    return Report(made(n=30), ["x"], order="t")


@pytest.fixture(scope="module")
def sampled():
    data = made().assign(w=[1, 3] * 100)
    return Report(data, ["x", "g"], weights={"column": "w", "kind": "sampling"}, order="t")


@pytest.fixture(scope="module")
def wide():
    names = [f"v{number}" for number in range(37)]
    return Report(unrelated(150, [*names, "y"]), names)


def test_a_perfect_fit_has_no_checks_of_its_residuals():
    report = Report(made("x + z"), ["x", "z"])
    assert_says(report.section("Residuals and Influence"), "The fit is perfect")
    assert report.section("Linearity") == report.section(INFLUENCE) == ""
    for check in ("Linearity", "Equal variance", "Normal residuals", "Influential cases"):
        assert report.check(check) == "No test, because the fit is perfect and leaves no residuals | Not judged"
    assert_never_says(report.page_one, "could not be tested")


# Sample size


@pytest.mark.parametrize(
    ("n", "predictor_count", "rules", "ratio"),
    [
        (106, 2, "both", "53.0 cases per predictor, which meets the preferred 15 to 20."),
        (66, 2, "only the first", "33.0 cases per predictor, which meets the preferred"),
        (120, 10, "only the second", "12.0 cases per predictor, which meets the minimum of 5 but not the preferred"),
        (16, 4, "neither", "4.0 cases per predictor, fewer than the minimum of 5."),
    ],
)
def test_sample_size_against_greens_rules(n, predictor_count, rules, ratio):
    names = list("abcdefghij"[:predictor_count])
    report = Report(unrelated(n, [*names, "y"]), names)
    for_model = 50 + 8 * predictor_count
    for_slopes = 104 + predictor_count
    assert_says(
        report.section("Sample Size"),
        f"predictors, Green’s (1991) rules of thumb call for {for_model} cases to test the model",
        f"{for_slopes} to test the slopes",
        f"The sample of {n} meets {rules}. It has {ratio}",
    )
    shortfall = "" if rules == "both" else f"; a rule of thumb asks for {max(for_model, for_slopes)}"
    assert report.check("Sample size").startswith(f"{n} cases, {n / predictor_count:.1f} per predictor{shortfall} |")
    assert ("There are fewer than five cases per predictor" in report.page_one) == (n == 16)


def test_sample_size_counts_coded_columns():
    assert_says(Report(made(), ["h"]).section("Sample Size"), "For two predictors, counting each coded column,")


def test_sample_size_under_unequal_weights(sampled):
    # Kish's effective size is 400² / 1,000.
    reduced = "Because of its unequal weights, the sample of 200 is worth about 160 independent cases"
    assert_says(sampled.section("Sample Size"), reduced, "It has 80.0 such cases per predictor")
    assert_says(sampled.check("Sample size"), "200 cases, worth about 160 independent ones, 80.0 per predictor")


def test_people_with_several_rows():
    report = Report(made(n=80).eval("who = t // 10"), ["x", "z"], id="who")
    assert_says(
        report.section("Sample Size"), "Because its rows are not independent, the sample of 80 is worth about 8"
    )
    assert_says(report.section("Independence"), "The rows came from 8 people. The standard errors do not allow")
    assert report.check("Independence") == "80 rows from 8 people | Needs attention"
    assert_says(report.page_one, "fewer than five independent cases per predictor", "Some people have several rows")
    assert_never_says(report.page_one, "Neighboring residuals")


# Missing data and reliability


def with_scales(noise, reversed_item=False):
    """The items of the scales a and b share one part of variance, and have `noise`² parts to themselves."""
    errors = unrelated(200, ["a", "b", "a1", "a2", "a3", "a4", "b1", "b2", "b3", "b4", "e"])
    data = pd.DataFrame({"y": errors.a + errors.e})
    for scale, size in noise.items():
        for number in "1234":
            data[scale + number] = errors[scale] + size * errors[scale + number]
    if reversed_item:
        data["a4"] *= -1
    return data


def scales(*names):
    return {name: {"items": f"{name}1 to {name}4", "range": [-20, 20]} for name in names}


def test_reliability_names_the_range_and_the_unreliable_scale():
    # With four items, alpha is 4 / (4 + noise²).
    data = with_scales({"a": 1, "b": 2})
    both = Report(data, ["a", "b"], scales=scales("a", "b"))
    assert both.check("Reliability") == "Cronbach’s α from .50 to .80 | Needs attention"
    assert_says(both.page_one, "Reliability. Cronbach’s α is below .70 for b.")
    assert Report(data, ["a"], scales=scales("a")).check("Reliability") == "Cronbach’s α = .80 | No problem found"


@pytest.mark.parametrize(("alpha", "shown"), [(0.697, ".697"), (0.69996, ".69996"), (0.7 - 1e-15, ".70")])
def test_an_alpha_at_the_cutoff_reads_the_same_everywhere(alpha, shown):
    report = Report(with_scales({"a": (4 / alpha - 4) ** 0.5}), ["a"], scales=scales("a"))
    verdict = "No problem found" if shown == ".70" else "Needs attention"
    assert report.check("Reliability") == f"Cronbach’s α = {shown} | {verdict}"
    assert_says(report.section("Measures"), f"was α = {shown}", f"ω was {shown}.")
    assert report.rows("scales")[0][4] == shown
    companions = [*report.rows("scales")[0][5].strip("[]").split(", "), report.rows("items")[1][-1]]
    assert [len(number) for number in companions] == [len(shown)] * 3
    assert report.rows("items")[0] == [f"a (α = {shown}, ω = {shown}, n = 200)"]


def test_the_method_names_the_one_scale_that_has_an_alpha():
    single = {"b": {"items": ["b1"], "range": [-20, 20]}}
    report = Report(with_scales({"a": 1, "b": 1}), ["a", "b"], scales=scales("a") | single)
    assert_says(report.section("Measures"), "was α = .80 for a. McDonald’s (1999) ω was .80 for a.")
    assert "McDonald, R. P. (1999)" in " ".join(report.document.texts())


def with_pair(noise, stretch=1):
    """The two items of b correlate 1 / (1 + noise²), and the second is stretched."""
    data = with_scales({"a": 1, "b": noise})
    data["b2"] *= stretch
    pair = {"b": {"items": "b1 to b2", "range": [-50, 50]}}
    return Report(data, ["a", "b"], scales=scales("a") | pair)


def test_two_items_are_judged_by_spearman_brown():
    report = with_pair(1)
    assert report.check("Reliability") == "Spearman–Brown = .67; Cronbach’s α from .67 to .80 | Needs attention"
    assert_says(report.page_one, "Reliability. The Spearman–Brown coefficient is below .70 for b. Unreliable")
    assert_says(report.section("Measures"), "(Eisinga et al., 2013), was .67 for b, below the customary .70.")
    assert [(row[4], row[-1]) for row in report.rows("scales")] == [("", ".80"), (".67", "")]
    assert "Eisinga, R., te Grotenhuis" in " ".join(report.document.texts())


def test_a_low_alpha_beside_a_sound_spearman_brown_is_minor():
    # r is .8, so Spearman-Brown is 1.6 / 1.8. With SDs of 1 and 4, alpha is 4 × 3.2 / 23.4.
    report = with_pair(0.5, stretch=4)
    assert_says(report.check("Reliability"), "Spearman–Brown = .89; Cronbach’s α from .55 to .80; α is", "| Minor")
    assert_says(report.section("Measures"), "was .89 for b. Internal", "below the customary .70 for b.")
    assert_never_says(report.page_one, "Unreliable")


def test_the_method_says_why_a_scale_has_no_omega():
    report = Report(with_scales({"a": 1}).assign(a4=3), ["a"], scales=scales("a"))
    assert_says(report.section("Measures"), "No ω is given for a because an item does not vary.")
    assert "McDonald" not in " ".join(report.document.texts())


def test_the_omega_of_a_total_of_subscales_has_a_caveat():
    data = with_scales({"a": 1, "b": 1})
    data[["b1", "b2", "b3", "b4"]] += data[["y"]].to_numpy()
    report = Report(data, ["total"], scales=scales("a", "b") | {"total": {"scales": ["a", "b"]}})
    assert_says(report.section("Measures"), "read the ω of total with caution")


def test_an_item_that_runs_against_its_scale():
    report = Report(with_scales({"a": 1}, reversed_item=True), ["a"], scales=scales("a"))
    assert_says(report.check("Reliability"), "; an item runs against the rest")
    assert_says(report.page_one, "In a, a4 runs against the other items")


def test_an_item_that_runs_against_a_scale_without_an_alpha():
    report = Report(with_scales({"a": 1}, reversed_item=True), ["a"], scales=scales("a"))
    scale = report.results.description.scales["a"]
    report.describe_as(scales={"a": replace(scale, alpha=nan)})
    assert report.check("Reliability") == "An item runs against the rest | Needs attention"


def test_gaps_in_one_level_only():
    data = in_groups("x + e")
    data.loc[:14, "x"] = nan
    report = Report(data, ["x", "g"])
    report.describe_as(missing=replace(report.results.description.missing, little=Test(1, 0.6, 2)))
    assert report.check("Missing data") == "15 incomplete rows deleted (7.5%); they differ in g | Minor"


def test_gaps_that_depend_on_the_outcome():
    data = made()
    data.loc[data.y.nlargest(40).index, "x"] = nan
    report = Report(data, ["x", "z"])
    assert (
        report.check("Missing data") == "40 incomplete rows deleted (20.0%); Little’s test p < .001 | Needs attention"
    )
    assert_says(
        report.page_one, "cost 20.0% of the sample. The most gaps were in x. Consider whether the model needs it,"
    )


@pytest.mark.parametrize(
    ("gaps", "items_of_b", "advice"),
    [
        (["a1"], "b1 to b4", "Setting min_items: 3 for a would recover 30 rows."),
        (["a1", "b1"], "b1 to b4", "Setting min_items: 3 for each scale would recover 30 rows."),
        (["a1", "b1"], "b1 to b3", "Setting min_items to three quarters of each scale’s items would recover 30 rows."),
    ],
)
def test_rows_that_fewer_items_would_recover(gaps, items_of_b, advice):
    data = with_scales({"a": 1, "b": 1})
    data.loc[:29, gaps] = nan
    declared = scales("a", "b")
    declared["b"]["items"] = items_of_b
    assert_says(Report(data, ["a", "b"], scales=declared).page_one, advice)


# Linearity


def test_straight_lines(sound):
    reset = linear_reset(smf.ols("y ~ x + z", made()).fit(), use_f=True)
    assert reset.pvalue > 0.05
    said = sound.section("Linearity")
    assert_says(
        said,
        "against each predictor in Figure",
        ", and partial regression plots are in Figure",
        f"RESET test did not detect a departure from linearity, F(2, 195) = {reset.fvalue:.2f}",
        "No predictor showed significant curvature",
        "Residuals Against Each Predictor\nSolid lines are smoothers.\n",
    )
    assert_never_says(said, "It accounts for", "Residuals are weighted")
    assert sound.check("Linearity") == f"RESET p = {reset.pvalue:.3f} | No problem found".replace("0.", ".")


def test_a_curve_and_its_remedy():
    data = at_every_x(quantiles(stats.norm, 20)).eval("y = y + (x - 4.5) ** 2 - 20")
    straight = smf.ols("y ~ x", data).fit()
    curved = smf.ols("y ~ x + I(x**2)", data).fit()
    removed = f"{1 - curved.ssr / straight.ssr:.1%} of the residual variance"
    report = Report(data, ["x"])
    assert_says(
        report.section("Linearity"),
        "RESET test detected a departure from linearity",
        f"It accounts for {removed}. A squared term for x would remove {removed}",
        "As a departure reaches the cutoff of 2%",
    )
    assert report.check("Linearity") == f"RESET p < .001, {removed}; curvature in x, {removed} | Needs attention"
    assert_says(
        report.page_one,
        "The residuals bend along x, so",
        "In a trial, a squared term left no departure that the tests could detect; to adopt it, add x^2 to the",
    )
    remedies = report.section(REMEDIES)
    assert_says(
        remedies,
        "With a squared term for x, the tests no longer detected a problem with linearity.",
        "That changed no conclusion about a predictor. To adopt it, add x^2 to the predictors in the study file.",
    )
    assert_never_says(remedies, "cannot be compared", "needed attention", "still detectable", "HC3")
    as_specified, before, with_square, after = report.rows("remedies")
    assert as_specified == [f"As specified (R² = {straight.rsquared:.3f})".replace("0.", ".")]
    assert with_square == [f"With a squared term for x (R² = {curved.rsquared:.3f})".replace("0.", ".")]
    assert before[2] == "Needs attention"
    assert after == ["Linearity", "RESET p > .999", "No problem found"]


@pytest.mark.parametrize(
    ("share", "verdict", "advice"),
    [
        (0.01, "Any such departure is under 2% of the residual variance", "lists the checks."),
        (0.03, "As a departure reaches", "The residuals bend, so straight lines miss part of the pattern. Inspect"),
    ],
)
def test_a_departure_from_linearity_is_judged_by_its_size(share, verdict, advice):
    report = Report(made(), ["x", "z"], {"robust_reset": Test(9, 0.001, 2, 195, effect=share)})
    assert_says(report.section("Linearity"), verdict)
    assert_says(report.page_one, advice)


def test_linearity_of_other_models(sampled):
    assert_says(sampled.section("Linearity"), "RESET test, in its robust form,", "smoothers. Boxes show the median")
    assert_says(Report(made(), ["x", "x^2", "z"]).section("Linearity"), "a departure from the fitted form")
    only_a_factor = Report(made(), ["g"]).section("Linearity")
    assert_says(only_a_factor, "There is no RESET test", "Residuals Against the Predictor\nBoxes show")


def test_precision_weights_are_named_under_the_plots():
    report = Report(made().assign(w=[1, 2] * 100), ["x"], weights={"column": "w", "kind": "precision"})
    assert_says(report.section("Linearity"), "Residuals are weighted.")
    assert_says(report.section(NORMALITY), "Cases are weighted by w (precision weights).")


def test_figures_of_many_predictors(wide):
    assert_says(
        wide.section("Linearity"),
        "each predictor in Figure 3, Figure 4 and Figure 5,",
        "Residuals Against Each Predictor, Part 3\n",
        "The first 36 predictors are shown.",
    )
    assert_says(wide.section("Collinearity"), "The 36 largest are shown.")


def test_few_cases_show_no_assumption_to_hold(small):
    for heading in ("Linearity", "Equal Variance", NORMALITY, "Independence"):
        assert_says(small.section(heading), LOW_POWER)


# Equal variance


def test_equal_spread():
    report = Report(at_every_x(quantiles(stats.norm, 20)), ["x"])
    assert_says(report.section("Equal Variance"), "did not detect unequal variance, χ2(1) = 0.00, p > .999.\n")
    assert report.check("Equal variance") == "Breusch–Pagan p > .999 | No problem found"


def test_a_spread_that_differs_by_level():
    data = made("x + e * (1 + 3 * (g == 'B'))")
    fit = smf.ols("y ~ x + g", data).fit()
    statistic = het_breuschpagan(fit.resid, fit.model.exog)[0]
    levene = stats.levene(fit.resid[data.g == "A"], fit.resid[data.g == "B"]).statistic
    shift = (fit.HC3_se / fit.bse - 1)[1:].abs().max()
    report = Report(data, ["x", "g"])
    assert_says(
        report.section("Equal Variance"),
        f"(Koenker, 1981) detected unequal variance, χ2(2) = {statistic:.2f}",
        f"Levene’s test across the levels of g was significant, F(1, 198) = {levene:.2f}, p < .001.",
        "which reaches the cutoff of 2%",
        f"differ from the classical ones by up to {shift:.1%}, which is over the cutoff of 15%",
    )
    assert_says(report.check("Equal variance"), "Breusch–Pagan p < .001; spread differs by g; explains", "; HC3 moves")
    assert_says(report.page_one, "The spread of the residuals varies")


def test_levenes_tests_are_corrected_for_their_number():
    levene = {"g": Test(4.5, 0.035, 1, 198), "h": Test(0.7, 0.5, 2, 197)}
    assert_says(
        Report(made(), ["g", "h"], {"levene": levene}).section("Equal Variance"),
        "of g was significant, F(1, 198) = 4.50, p = .035, though not after correcting for the number of tests.",
        "of h was not significant",
    )


@pytest.mark.parametrize(
    ("p", "shift", "conclusion"),
    [
        (0.01, 0.1, "which is under the cutoff of 15%. Because of the share explained, HC3 errors are to be"),
        (0.01, 0.2, "which is over the cutoff of 15%. On both counts, HC3 errors are to be preferred."),
        (0.5, 0.2, "under the cutoff of 25% that holds where no test is significant. As no cutoff is passed"),
    ],
)
def test_the_cutoff_for_hc3_depends_on_the_tests(p, shift, conclusion):
    made_up = {"breusch_pagan": Test(5, p, 2, effect=0.05), "hc3_shift": shift}
    assert_says(Report(made(), ["x", "z"], made_up).section("Equal Variance"), conclusion)


def test_robust_errors_allow_for_unequal_spread(sampled):
    assert_says(sampled.section("Equal Variance"), "There is no Breusch–Pagan test", "do not assume equal variance")
    assert sampled.check("Equal variance") == "The standard errors do not assume it | Allowed for"


# Normality


def test_normal_residuals(sound):
    errors = made().e
    shapiro = stats.shapiro(errors)
    assert shapiro.pvalue > 0.05
    skewness = f"{stats.skew(errors, bias=False):.2f}".replace("-", "−")
    kurtosis = f"{stats.kurtosis(errors, bias=False):.2f}".replace("-", "−")
    assert_says(
        sound.section(NORMALITY),
        f"Their skewness was {skewness} and their excess kurtosis {kurtosis}.",
        f"did not detect a departure from normality, W = {shapiro.statistic:.3f}".replace("0.", "."),
    )
    assert_says(sound.check("Normal residuals"), "Shapiro–Wilk p = ", f"; skewness {skewness}, kurtosis {kurtosis} |")


SKEWED = quantiles(stats.expon, 20)
HEAVY_TAILED = np.array([-5, 5, *quantiles(stats.norm, 18)])
TWO_PEAKED = np.array([-1.1, -1, 1, 1.1])


@pytest.mark.parametrize(
    ("errors", "consequence", "advice"),
    [
        (SKEWED, "A departure past the cutoffs of 1 for skewness and 2 for kurtosis can distort", "are skewed."),
        (HEAVY_TAILED, "A departure past the cutoffs of 1", "are heavy-tailed."),
        (TWO_PEAKED, "In a sample this small, that can distort", "are not normal, and the sample is small."),
        (np.tile(TWO_PEAKED, 10), "With 400 cases, a departure within the cutoffs of 2 for skewness and 7 for", None),
    ],
)
def test_departures_from_normality(errors, consequence, advice):
    report = Report(at_every_x(errors, slope=-1), ["x"])
    assert_says(report.section(NORMALITY), "(1965) detected a departure from normality", consequence)
    assert ("; a small sample" in report.check("Normal residuals")) == (len(errors) == 4)
    if advice:
        assert_says(report.page_one, f"The residuals {advice} Add bootstrap: 5000")
    else:
        assert_never_says(report.page_one, "What to do")


def test_the_bootstrap_is_advised_only_where_it_helps():
    data = at_every_x(SKEWED, slope=-1)
    assert_says(Report(data, ["x"], bootstrap=100).page_one, "are skewed. Rely on the bootstrap intervals.")
    clustered = Report(
        data.assign(school=np.random.default_rng(0).integers(8, size=len(data))), ["x"], cluster="school"
    )
    assert_says(clustered.page_one, "With so few clusters the bootstrap is no remedy")


def test_normality_without_a_test(sampled):
    assert_says(sampled.section(NORMALITY), "The verdict rests on this shape", "weighted by w (sampling weights)")
    assert sampled.check("Normal residuals").startswith("Skewness ")


# Remedies


def test_a_logarithm_cures_what_an_exponential_did():
    errors = quantiles(stats.norm, 20)
    assert stats.shapiro(np.tile(errors, 10)).pvalue < 0.05  # for their ties
    report = Report(at_every_x(errors, slope=0.5).eval("y = exp(y)"), ["x"])
    remedies = report.section(REMEDIES)
    assert_says(
        remedies,
        "With the logarithm of y, the tests no longer detected a problem with linearity and equal variance.",
        "With the logarithm of y, a departure from normal residuals was still detectable",
        "To adopt it, write outcome: log(y) in the study file.",
        "With the square root of y, linearity, equal variance, and normal residuals needed attention.\n",
        "R² cannot be compared between different forms of the outcome.",
    )
    assert_says(
        report.page_one, "In a trial, the logarithm of the outcome left no departure that the tests could detect;"
    )


def test_a_remedy_for_one_of_several_outcomes_goes_in_their_list():
    data = at_every_x(quantiles(stats.norm, 20)).eval("y = (y + 2.5) ** 2").eval("other = -y")
    regression = regress(data, None, ["x"], outcomes=["y", "other"])
    assert_says(
        page_one(document(regression)), "the square root of the outcome left no", "write sqrt(y) under outcomes"
    )


def test_a_remedy_that_changes_a_conclusion():
    # The curve swamps the slope of z until it is modelled.
    data = made("5 * x**2 + 0.1 * z + 0.1 * e - 9")
    report = Report(data, ["x", "z"])
    assert (
        smf.ols("y ~ x + z", data).fit().pvalues["z"] > 0.05 > smf.ols("y ~ x + z + I(x**2)", data).fit().pvalues["z"]
    )
    assert_says(report.section(REMEDIES), "That changed the conclusion about", "z. To adopt it")


# Independence


def test_the_order_of_a_file_sets_no_verdict(sound):
    assert_says(
        sound.section("Independence"),
        "shows the residuals in sequence. In the order of the file",
        f"d = {durbin_watson(made().e):.2f}",
        "so no verdict rests on this. Whether the cases are independent must be judged",
        "Residuals in Sequence\nThe solid line is a smoother.",
    )
    assert sound.check("Independence") == "The study states no order or clusters | Not judged"


@pytest.mark.parametrize(("errors", "direction"), [("sin(t / 5)", "positively"), ("t % 2", "negatively")])
def test_the_direction_of_serial_dependence(errors, direction):
    data = made(f"x + 0.1 * e + {errors}")
    d = durbin_watson(smf.ols("y ~ x", data).fit().resid)
    report = Report(data, ["x"], order="t")
    assert_says(
        report.section("Independence"), "In the order of t,", f"Neighboring residuals are {direction} correlated"
    )
    assert report.check("Independence") == f"Durbin–Watson d = {d:.2f}, p < .001 | Needs attention"
    assert_says(report.page_one, "Neighboring residuals are related")


@pytest.mark.parametrize(
    ("p", "verdict"),
    [(0.01, "That is significant, but too close to 2 to matter.\n"), (0.2, "No serial dependence was detected.\n")],
)
def test_slight_serial_dependence(p, verdict):
    assert_says(Report(made(), ["x"], {"durbin_watson": Test(1.9, p)}, order="t").section("Independence"), verdict)


def test_no_serial_test_under_sampling_weights(sampled):
    assert_says(sampled.section("Independence"), "There is no Durbin–Watson test, because it has no sound form")
    assert sampled.check("Independence").startswith("No test, because it has no sound form")


def test_many_clusters_that_the_errors_allow_for():
    data = in_clusters(50, 4)
    residuals = smf.ols("y ~ x", data).fit().resid
    f = stats.f_oneway(*residuals.to_numpy().reshape(50, 4)).statistic
    icc = (f - 1) / (f + 3)
    shown_icc = f"{icc:.2f}".lstrip("0")
    report = Report(data, ["x"], cluster="school", order="t")
    assert_says(
        report.section("Independence"),
        "shows the residuals in sequence and by cluster.",
        "fell into 50 clusters of school, with a mean size of 4.0.",
        f"was {shown_icc}, for a design effect of {1 + 3 * icc:.2f}. The standard errors allow for this.\n",
        "Residuals in Sequence and by Cluster\n",
        "The 40 largest clusters stand",
    )
    assert_says(
        report.check("Independence"), f"50 clusters, ICC = {shown_icc}, design effect {1 + 3 * icc:.2f}; Durbin"
    )
    assert_says(report.check("Sample size"), "200 cases in 50 clusters, worth about")
    assert_says(report.section("Sample Size"), "what counts is their number, 50.")
    assert_says(report.page_one, "with cluster-jackknife standard errors")


@pytest.mark.parametrize(
    ("errors", "diagnosis", "summary"),
    [
        (
            "classical",
            "do not allow for this, and are likely to be too small.",
            "Cases in a cluster resemble each other.",
        ),
        ("cr1", "but with fewer than 30 of them they tend to be too small.", "With only 10 clusters, uncorrected"),
        ("cluster", "Few clusters bear on x, so its test was corrected.", "; tests corrected for few clusters"),
    ],
)
def test_few_clusters(errors, diagnosis, summary):
    report = Report(in_clusters(10, 20), ["x"], cluster="school", standard_errors=errors)
    assert_says(report.section("Independence"), diagnosis, "Clusters stand in the order of their medians.")
    assert_says(report.page_one + report.check("Independence"), summary)


def test_a_predictor_that_marks_one_cluster_has_no_test():
    data = in_clusters(10, 20).eval("first = 1 * (school == 0)")
    report = Report(data, ["x", "first"], cluster="school")
    assert_says(report.section("Independence"), "Too few bear on first for any test.")
    assert_says(report.check("Independence"), "; too few to test first")
    assert_says(
        report.page_one,
        "First could not be tested, because it rests on too few clusters.",
        "Too few clusters bear on first to tell",
        "Report the estimate without a test",
    )


# Collinearity


def with_vif(vif):
    """Of x and z, whose squared correlation is 1 − 1/VIF."""
    return made("x + e").eval(f"z = x + z / {np.sqrt(vif - 1)}")


def test_unrelated_predictors(sound):
    assert_says(
        sound.section("Collinearity"),
        "(VIF) was 1.00, for",
        "a tolerance of 1.00 (Figure",
        "). The largest condition index was 1.0. No index above 30 had two variance proportions above .90",
        "Collinearity is therefore not a concern.\n",
    )
    assert sound.section("Collinearity").endswith("Dashed lines mark 4 and 10.")
    assert sound.check("Collinearity") == "Largest VIF = 1.00 | No problem found"


@pytest.mark.parametrize(
    ("vif", "phrases"),
    [
        (5, ["tolerance of .20 ", "It was above 4, where a standard error has doubled, for x and z."]),
        (20, ["tolerance of .05 ", "It was above 10, which is serious, for x and z.", "No index above 30"]),
        (400, ["tolerance of .0025 ", "index was 40.0. At an index above 30, x and z had variance proportions above"]),
        (40_000, ["tolerance of less than .0001 "]),
    ],
)
def test_inflation(vif, phrases):
    report = Report(with_vif(vif), ["x", "z"])
    said = report.section("Collinearity")
    assert_says(
        said, f"(VIF) was {vif:,.2f}", "As a remark, one pair of predictors correlated above .70: x with z", *phrases
    )
    assert_never_says(said, "not a concern")
    assert ("; condition index" in report.check("Collinearity")) == (vif >= 400)
    assert ("x and z overlap heavily with other predictors, so their slopes are" in report.page_one) == (vif > 10)


def test_inflation_by_an_uncentered_product_is_harmless():
    report = Report(made().eval("x = x + 10").eval("z = z + 10"), ["x*z"], center=[])
    assert_says(
        report.section("Collinearity"), "comes only from products or powers", "not from an overlap of predictors"
    )
    assert_says(report.check("Collinearity"), ", and 1.00 without products and powers")


def test_pairs_that_correlate_more_than_any_does_with_the_outcome():
    data = unrelated(200, ["a", "b", "c", "d", "shared", "y"])
    data[list("abcd")] = data[list("abcd")].add(data.shared, axis=0)
    said = Report(data, list("abcd")).section("Collinearity")
    assert_says(said, "As a remark, six pairs of predictors correlated more strongly than any", ", the closest being")
    assert said.count("(r = .50)") == 3
    said = Report(data.eval("b = a + b / 9"), list("abc")).section("Collinearity")
    assert_says(said, "one pair of predictors correlated above .70: a with b", "In addition, two pairs", "outcome: ")


def test_a_factor_has_a_generalized_vif():
    assert_says(Report(made(), ["x", "h"]).section("Collinearity"), "the value is the generalized VIF")


# Influence, and whether the findings stand


def test_no_case_stands_out(sound):
    fit = smf.ols("y ~ x + z", made()).fit()
    assert fit.outlier_test()["bonf(p)"].min() > 0.05
    influence = fit.get_influence()
    cooks = influence.cooks_distance[0]
    top = np.argsort(-cooks)[:3]
    refit = smf.ols("y ~ x + z", made().drop(top)).fit()
    assert_says(
        sound.section(INFLUENCE),
        f"in case {np.abs(influence.resid_studentized_external).argmax() + 1}, which is not an outlier",
        "No Cook’s D was above 1. Without",
        f"R² was {refit.rsquared:.3f} against .667, and no conclusion about a term changed. No case".replace("0.", "."),
        "Every case’s values are in cases.csv.",
    )
    assert [row[0] for row in sound.rows("influential")] == [str(row + 1) for row in top]
    flags = {(measure, rule): cases for measure, rule, _, cases in sound.rows("flags")}
    assert flags["Studentized residual", "Bonferroni test"] == "0"
    assert flags["Cook’s D", "4/n"] == str(sum(cooks > 4 / 200))
    assert flags["Leverage", "Twice the mean"] == str(sum(influence.hat_matrix_diag > 6 / 200))
    assert ("Mahalanobis D²", "p < .001") in flags
    assert_never_says(sound.check("Influential cases"), ";")
    assert_says(
        sound.page_one,
        "The findings stand when the model is refitted with HC3 standard errors and without the three most "
        "influential cases. Table",
    )


def test_an_outlier_that_changes_nothing():
    data = made("3 * x + e")
    data.loc[9, ["x", "y"]] = [0, 9]
    report = Report(data, ["x"])
    assert_says(
        report.section(INFLUENCE), "in case 10, which is an outlier by the Bonferroni test, corrected p < .001."
    )
    assert report.check("Influential cases").endswith("; 1 outlier | Minor")
    assert_says(plain_text(report.table("checks").note), "Minor = worth a remark")


def test_a_far_case_that_changes_nothing():
    data = made("3 * x + e")
    data.loc[9, ["x", "y"]] = [12, 30]
    assert smf.ols("y ~ x", data).fit().get_influence().cooks_distance[0][9] > 1
    report = Report(data, ["x"])
    assert_says(report.section(INFLUENCE), "Cook’s D was above 1 in one case.")
    assert_says(report.page_one, "Case 10 has a Cook’s D above 1.", "both with and without it.")


def with_three_far_cases(outcome, y):
    data = made(outcome)
    data.loc[:2, "x"] = [9, 9.1, 8.9]
    data.loc[:2, "y"] = y
    return data


@pytest.mark.parametrize(
    ("outcome", "y", "change"),
    [("e", 7, "was no longer significant"), ("0.4 * x + e", -3, "became significant")],
)
def test_a_conclusion_that_depends_on_three_cases(outcome, y, change):
    data = with_three_far_cases(outcome, y)
    with_them = smf.ols("y ~ x", data).fit().f_pvalue < 0.05
    without_them = smf.ols("y ~ x", data[3:]).fit().f_pvalue < 0.05
    assert with_them != without_them == (change == "became significant")
    report = Report(data, ["x"])
    assert_says(report.section(INFLUENCE), f"the conclusion changed for x. The test of the whole model {change},")
    assert_says(report.check("Influential cases"), "; a conclusion depends on a few cases")
    assert_says(
        report.page_one, "the conclusion about x is fragile, as it changes", "about x depends on cases 2, 1, and 3."
    )
    assert_says(report.console(), "Warning (influential cases): The conclusion", "Warning: Not every finding stands")


def test_a_conclusion_near_alpha_is_borderline():
    data = made("0.139 * x + e")
    fit = smf.ols("y ~ x", data).fit()
    refit = smf.ols("y ~ x", data.drop(np.argsort(-fit.get_influence().cooks_distance[0])[:3])).fit()
    report = Report(data, ["x"], alpha=round((fit.f_pvalue + refit.f_pvalue) / 2, 4))
    assert_says(report.page_one, "Not every finding stands: the conclusion about x is borderline, as it changes")
    assert_says(report.page_one, "without the three most influential cases. Table 1")
    assert_says(report.check("Influential cases"), "; a conclusion is borderline")
    assert_never_says(report.console(), "Warning")


def test_only_the_size_of_the_effect_changes():
    data = with_three_far_cases("0.5 * x + e", 7)
    # By Cohen's benchmarks for R², an effect is medium from .13 and large from .26.
    assert 0.14 < smf.ols("y ~ x", data[3:]).fit().rsquared < 0.25 < 0.27 < smf.ols("y ~ x", data).fit().rsquared
    assert_says(
        Report(data, ["x"]).page_one, "Every test gives the same conclusion", "those cases the effect is medium."
    )


def test_a_case_alone_in_its_level():
    data = made()
    data.loc[0, "h"] = "s"
    report = Report(data, ["x", "h"])
    assert_says(report.section(INFLUENCE), "A leverage of 1 occurred in one case.")
    assert_says(report.check("Influential cases"), "; a case with a leverage of 1")
    assert_says(report.check("Sample size"), "; a level with under five cases")
    assert_says(report.page_one, "The findings that could be tested stand")
    assert_says(report.console(), "Warning: h has fewer than five cases in s.")


def test_a_model_that_cannot_be_refitted():
    report = Report(made(n=5), ["x"])
    impossible = "could not be refitted without its most influential cases, because there are too few cases."
    assert_says(report.section(INFLUENCE), impossible)
    assert_says(report.page_one, impossible)


def test_a_fit_that_is_perfect_but_for_three_cases():
    data = made("2 * x")
    data.loc[:2, "y"] += 1
    assert_says(Report(data, ["x"]).section(INFLUENCE), "and the fit was perfect.")


def test_measures_that_do_not_apply_are_left_out(sampled):
    assert_says(sampled.section(INFLUENCE), "; there is no outlier test, because it has no sound form")
    assert "Bonferroni test" not in [rule for _, rule, _, _ in sampled.rows("flags")]
    through_origin = Report(made(), ["x"], intercept=False)
    assert "Mahalanobis D²" not in [measure for measure, _, _, _ in through_origin.rows("flags")]


def test_the_bootstrap_agrees():
    assert_says(Report(made(), ["x"], bootstrap=100).page_one, ", and the bootstrap intervals of the slopes agree.")


# What page one says of the terms


@pytest.mark.parametrize(
    ("outcome", "terms", "sentence"),
    [
        ("x + e", ["x"], "In these data, higher x went with higher y. The findings"),
        ("-x + e", ["x"], "In these data, higher x went with lower y."),
        ("z - x + e", ["x", "z"], "held constant, higher z went with higher y, and higher x with lower y."),
        ("x + e", ["x", "z"], "went with higher y. There was no significant association for z."),
        ("e", ["x", "z"], ". No single predictor was significant with the others held constant."),
        ("e + 2 * (g == 'B')", ["g"], "y was higher where g was B than where it was A."),
        ("e - 2 * (g == 'B')", ["g"], "y was higher where g was A than where it was B."),
        ("x + e + 2 * (h == 'q')", ["x", "h"], "went with higher y; y differed by h."),
        ("x * z + e", ["x*z"], "the association of x with y depended on z."),
        ("x**2 + e", ["x", "x^2"], "In these data, the association with x was curved."),
        ("x * z + e", ["x:z"], "the term x × z was significant, but without x and z in the model"),
        ("x + e", ["x*z"], ". With x and z at their means, higher x went with higher y."),
        ("x + e", ["x*z", "t"], "at their means, and the other predictors held constant, higher x went"),
        ("e + 2 * (g == 'B')", ["x*g"], "their reference levels, y differed by g."),
    ],
)
def test_associations(outcome, terms, sentence):
    assert_says(Report(made(outcome), terms).page_one, sentence)


@pytest.mark.parametrize(
    ("outcome", "terms", "sentence"),
    [
        ("x + e", ["x"], "the slope through the origin was positive for x."),
        ("-x + e", ["x"], "the slope through the origin was negative for x."),
        ("z - x + e", ["x", "z"], "the slope through the origin was positive for z, and negative for x."),
        ("5 + e", ["g"], "the term g was significant."),
    ],
)
def test_slopes_through_the_origin(outcome, terms, sentence):
    assert_says(Report(made(outcome), terms, intercept=False).page_one, sentence)


def test_a_slope_at_an_uncentered_zero_is_given_no_direction():
    said = Report(made("x + e"), ["x*z"], center=[]).page_one
    assert_says(said, "Of the terms within products or powers, x was significant with the other parts at zero.")


@pytest.mark.parametrize(("terms", "opening"), [(["x"], "caution, higher x"), (["x*z"], "caution, with x and z at")])
def test_a_lone_significant_slope_calls_for_caution(terms, opening):
    # The slope's t is about 2.4, too little to carry the F test of six or more slopes.
    data = unrelated(200, "xzabcdfe").eval("y = 0.175 * x + e")
    assert_says(Report(data, [*terms, *"abcdf"]).page_one, f"Taken singly, and so to be read with {opening}")


def test_groups_with_the_same_slopes():
    assert_says(
        Report(in_groups("x + e"), ["x", "z"], by="g").page_one,
        "The slopes did not differ significantly by g, F(2, 194) = 0.00",
        "held constant, over all the groups, higher x went with higher y.",
        "There was no significant association over all the groups for z.",
        "without the three most influential cases of the sample or of each group.",
    )


def test_groups_with_different_slopes():
    data = in_groups("x * (g == 'A') - x * (g == 'B') + e", levels="ABC")
    assert_says(
        Report(data, ["x", "z"], by="g").page_one,
        "The slopes differed by g",
        "The slope of x, which differed by g, was positive in A, negative in B, and not significant in C.",
    )
    assert_says(Report(data, ["x"], by="g").page_one, "The slope differed by g", "The slope of x was positive in A,")


def test_page_one_has_room_for_six_terms_by_group():
    data = in_groups("(a + b + c + d + f + h + k) * (g == 'A') + e", predictors="abcdfhk")
    assert_says(
        Report(data, list("abcdfhk"), by="g").page_one, "The slope of h,", "k must also be read group by group."
    )


def test_a_difference_between_groups_that_depends_on_three_cases():
    data = in_groups("e")
    data.loc[:2, ["x", "y"]] = [[9, 8], [9.1, 8], [8.9, 8]]
    assert_says(
        Report(data, ["x", "z"], by="g").page_one,
        "the difference between the groups, the difference between the groups in x, and x in A are fragile, as they",
        "depend on a few cases, which results.json lists for each group.",
    )


# The table of checks and the terminal


def test_only_a_failed_check_is_bold_and_advised_on():
    report = Report(with_vif(20), ["x", "z"])
    rows = report.table("checks").rows
    assert [plain_text(row.cells[0]) for row in rows if "b" in row.cells[2][0].styles] == ["Collinearity"]
    assert_says(report.page_one, "What to do\nCollinearity. x and z overlap")
    assert report.console().count("Warning") == 1
    assert_says(report.console(), "\nWarning (collinearity): x and z overlap")


def test_a_sound_model_brings_no_warning(sound):
    assert sound.check("Missing data") == "No incomplete rows | No problem found"
    assert plain_text(sound.table("checks").note) == ""
    assert_never_says(sound.page_one + sound.console(), "What to do", "Warning")


def test_warnings_about_empty_levels_and_rules_that_match_nothing():
    rules = {"Left": "h in [r, elsewhere]"}
    console = Report(made(), ["x", "h"], exclude=rules, variables={"h": {"levels": ["p", "q", "r"]}}).console()
    assert_says(
        console,
        "Warning: h has no analyzed cases in r.",
        "Warning: the rule for “Left” lists 1 value that no row has. Check the spelling; results.json has it under",
    )
