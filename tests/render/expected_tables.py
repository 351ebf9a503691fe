"""Where each cell of each table comes from: results.json or, for what that lacks, the raw answers."""

import re
from dataclasses import dataclass

import numpy as np
import statsmodels.api as sm
from render.cells import Clauses, Either, Interval, Number, P, Phrase
from render.showcase import LABELS, NO_ANSWER, QUESTION, answers, design
from scipy import stats

DASH = "—"
_CHECKS = {
    "sample_size": "Sample size",
    "missing_data": "Missing data",
    "reliability": "Reliability",
    "linearity": "Linearity",
    "equal_variance": "Equal variance",
    "normality": "Normal residuals",
    "independence": "Independence",
    "collinearity": "Collinearity",
    "influence": "Influential cases",
}
_CHECKS_IN_TRIALS = ("linearity", "normality")
_VERDICTS = {"passed": "No problem found", "minor": "Minor", "failed": "Needs attention", "not_judged": "Not judged"}
_METHODS = {"backward": "Backward elimination", "forward": "Forward selection"}


@dataclass(frozen=True)
class Expected:
    name: str  # of the CSV file
    caption: str
    headers: list
    rows: list  # a short row ends in empty cells


def label(name):
    name = name.replace("log(", "ln(")
    name = re.sub(r"[a-z]+", lambda word: LABELS.get(word[0], word[0]), name)
    return name.replace(":", " × ").replace("^2", "²").replace("[", " (").replace("]", ")")


def _interval(record, kind="ci"):
    return Interval(record[f"{kind}_low"], record[f"{kind}_high"])


def _pick(record, keys):
    """Cells in the order of `keys`, which are results.json's. What the record lacks is an empty cell."""
    cells = []
    for key in keys.split():
        if key in ("ci", "pi"):
            cells.append(_interval(record, key))
        elif key not in record:
            cells.append("")
        elif key == "p" or key.startswith("p_"):
            cells.append(P(record[key]))
        else:
            cells.append(record[key])
    return cells


def _share(value):
    return Number(value, 3)


def _degrees(value):
    return int(value) if value == int(value) else value


def _percent(share):
    return Number(100 * share, 1)


def overview(models):
    """`models` leaves out the fits within groups."""
    rows = []
    for name, model in models.items():
        fit = model["enter"]
        failed = [_CHECKS[check] for check, verdict in model["checks"].items() if verdict["status"] == "failed"]
        degrees = Either([Phrase(text, fit["df1"], _degrees(fit["df2"])) for text in ("{}, {}", "{}; {}")])
        start = [name.partition(".")[0], label(model["outcome"]), fit["n"], _share(fit["r2"])]
        rows.append([*start, fit["f"], degrees, P(fit["p"]), ", ".join(failed).capitalize() or "Nothing"])
    headers = ["Model", "Outcome", "N", "R²", "F", "df", "p", "Needs attention"]
    return Expected("overview", "Overview of the Models", headers, rows)


def comparable(models):
    first = next(iter(models.values()))
    rows = [[Phrase(f"{label(first['outcome'])} (N = {{}})", first["enter"]["n"])]]
    rows += [[name, *_pick(model["enter"], "df1 adj_r2 predicted_r2 aic")] for name, model in models.items()]
    headers = ["Model", "Predictors", "Adjusted R²", "Predicted R²", "AIC"]
    return Expected("comparable", "Models of the Same Outcome in the Same Sample", headers, rows)


def changes():
    count = int((answers().sleep == NO_ANSWER).sum())
    rows = [["sleep", Phrase("Missing codes: {} ({}).", NO_ANSWER, count)]]
    return Expected("changes", "Values Changed in Cleaning", ["Column", "Change"], rows)


class Tables:
    """Those of one fitted model. `models` is all of results.json, and `cases` the analysed answers."""

    def __init__(self, models, name, cases, level="95%"):
        self.models = models
        self.name = name
        self.cases = cases
        self.level = level
        self.ci = f"{level} CI"
        self.model = models[name]
        self.fit = self.model["enter"]
        self.outcome = label(self.model["outcome"])

    # The sample and its measures.

    def descriptives(self):
        described = self.model["descriptives"]
        rows = [[label(name), *_pick(each, "mean sd min max skewness kurtosis")] for name, each in described.items()]
        headers = ["Variable", "M", "SD", "Minimum", "Maximum", "Skewness", "Kurtosis"]
        return Expected("descriptives", "Descriptive Statistics", headers, rows)

    def categories(self):
        rows = []
        for variable, levels in self.model["frequencies"].items():
            rows.append([label(variable)])
            rows += [[level, each["n"], _percent(each["share"])] for level, each in levels.items()]
        return Expected("categories", "Frequencies of the Categories", ["Category", "n", "%"], rows)

    def correlations(self):
        names = list(self.model["descriptives"])
        rows = []
        for i, name in enumerate(names):
            pairs = self.model["correlations"][name]
            below = [pairs[other]["r"] for other in names[:i]]
            above = [P(pairs[other]["p"]) for other in names[i + 1 :]]
            rows.append([f"{i + 1}. {label(name)}", *below, DASH, *above])
        headers = ["Variable", *(str(i + 1) for i in range(len(names)))]
        return Expected("correlations", "Pearson Correlations", headers, rows)

    def exclusions(self):
        (rule,) = self.model["sample"]["exclusions"]
        return Expected(
            "exclusions", "Exclusions", ["Reason", "Rule", "Rows"], [["Pilot", rule["rule"], rule["count"]]]
        )

    def missing(self):
        rows = []
        for name, gaps in self.model["missing"]["variables"].items():
            row = [label(name), gaps["missing"], gaps["sole_gap"]]
            difference = self.model["missing"]["differences"].get(name)
            if difference:
                p = difference["test"].get("p")
                row += [*_pick(difference, "kept_mean deleted_mean effect"), DASH if p is None else P(p)]
            rows.append(row)
        headers = ["Variable", "Missing", "Only gap", "M: Kept", "M: Deleted", "Effect", "p"]
        return Expected("missing", "Missing Values, and How the Deleted Cases Differ", headers, rows)

    def wording(self):
        headers = ["Variable", "Question or label in the file"]
        return Expected("wording", "Wording of the Variables", headers, [["Sleep", QUESTION]])

    def scales(self):
        rows = [
            ["Trait", "q1, q2 (R), q3, q4", "1 to 5", "Sum", *_pick(self.model["scales"]["Trait"], "alpha ci omega")]
        ]
        headers = ["Scale", "Items", "Answers", "Score", "α", self.ci, "ω"]
        return Expected("scales", "Composition and Reliability of the Scales", headers, rows)

    def items(self):
        scale = self.model["scales"]["Trait"]
        rows = [[Phrase("Trait (α = {}, ω = {}, n = {})", scale["alpha"], scale["omega"], scale["n"])]]
        for name, item in scale["items"].items():
            rows.append([name.replace("q2", "q2 (R)"), *_pick(item, "mean sd item_rest alpha_if_dropped")])
        return Expected("items", "Item Statistics", ["Item", "M", "SD", "Item–rest r", "α if dropped"], rows)

    def first_rows(self):
        first = self.cases.head(5)
        rows = [[label(name), *first[name].astype(float)] for name in self.model["descriptives"]]
        rows += [[label(name), *first[name]] for name in self.model["frequencies"]]
        headers = ["Variable", *(f"Case: {who}" for who in first.who)]
        return Expected("first-rows", "The First Scored Cases", headers, rows)

    # The fits.

    def coefficients(self, *, shows_df=False):
        rows = []
        for name, estimate in self.fit["coefficients"].items():
            degrees = [_degrees(estimate["df"])] if shows_df else []
            rows.append([label(name), *_pick(estimate, "b se ci beta t"), *degrees, P(estimate["p"])])
        headers = ["Predictor", "b", "SE", self.ci, "β", "t", *(["df"] if shows_df else []), "p"]
        return Expected("coefficients", f"Regression Coefficients for {self.outcome}", headers, rows)

    def terms(self):
        rows = []
        for name, term in self.fit["terms"].items():
            correlations = _pick(self.fit["coefficients"].get(name, {}), "zero_order partial part")
            shares = [term["pre"], term["sr2"], self.model["importance"][name]["lmg"]]
            rows.append([label(name), *correlations, *_pick(term, "df f p"), *map(_share, shares)])
        headers = ["Term", *(f"Correlation: {kind}" for kind in ("Zero-order", "Partial", "Part"))]
        headers += ["df", "F", "p", "PRE", "ΔR²", "LMG"]
        return Expected("terms", f"Contribution of Each Term to the Model of {self.outcome}", headers, rows)

    def anova(self):
        fit = self.fit
        decimals = 0 if fit["sigma"] >= 100 else 2

        def source(name, squares, degrees):
            return [name, Number(squares, decimals), degrees, Number(squares / degrees, decimals)]

        rows = [[*source("Regression", fit["ss_regression"], fit["df1"]), *_pick(fit, "f p")]]
        for name, term in fit["terms"].items():
            test = _pick(term, "f_sequential p_sequential")
            rows.append([*source(label(name), term["ss_sequential"], term["df"]), *test])
        rows.append(source("Residual", fit["ss_residual"], fit["df_residual"]))
        rows.append(["Total", Number(fit["ss_total"], decimals), fit["n"] - 1])
        headers = ["Source", "SS", "df", "MS", "F", "p"]
        return Expected("anova", f"Analysis of Variance for {self.outcome}", headers, rows)

    def hierarchical(self):
        rows = []
        for number, step in enumerate(self.model["hierarchical"], 1):
            heading = f"Step {number}: {step['block']} " + "(R² = {}, ΔR² = {}, ΔF({}, {}) = {}, p {})"
            test = [_degrees(step["df_change"]), _degrees(step["df_error"]), *_pick(step, "f_change p_change")]
            rows.append([Phrase(heading, _share(step["r2"]), _share(step["delta_r2"]), *test)])
            rows += [[label(name), *_pick(each, "b se ci beta p")] for name, each in step["coefficients"].items()]
        headers = ["Predictor", "b", "SE", self.ci, "β", "p"]
        return Expected("hierarchical", f"Hierarchical Regression of {self.outcome}", headers, rows)

    def _side_by_side(self, name, caption, fits, last_rows):
        summaries = {"R²": "r2", "Adjusted R²": "adj_r2"} | last_rows

        def rows_of(shown):
            rows = []
            for coefficient in self.fit["coefficients"]:
                estimates = [fit["coefficients"].get(coefficient, {}) for fit in shown]
                rows.append([label(coefficient), *(cell for each in estimates for cell in _pick(each, "b se p"))])
            for heading, key in summaries.items():
                rows.append([heading, *(cell for fit in shown for cell in (fit[key], "", ""))])
            return rows

        if len(fits) > 3:
            rows = [row for heading, fit in fits.items() for row in [[heading], *rows_of([fit])]]
            return Expected(name, caption, ["Predictor", "b", "SE", "p"], rows)
        headers = [f"{heading}: {symbol}" for heading in fits for symbol in ("b", "SE", "p")]
        return Expected(name, caption, ["Predictor", *headers], rows_of(fits.values()))

    def outcomes(self, names):
        fits = {label(self.models[name]["outcome"]): self.models[name]["enter"] for name in names}
        return self._side_by_side("outcomes", "Regression Coefficients for Each Outcome", fits, {"n": "n"})

    def groups(self):
        by = self.model["group_differences"]["by"]
        fits = {level: self.models[f"{self.name}.{level}"]["enter"] for level in sorted(set(self.cases[by]))}
        caption = f"Regression Coefficients for {self.outcome} by {label(by)}"
        return self._side_by_side("groups", caption, fits, {"n": "n"})

    def group_tests(self):
        differences = self.model["group_differences"]
        rows = [
            [label(name), test["statistic"], _degrees(test["df1"]), _degrees(test["df2"]), P(test["p"])]
            for name, test in differences["terms"].items()
        ]
        caption = f"Tests That the Slopes Differ by {label(differences['by'])}"
        return Expected("group-tests", caption, ["Term", "F", "df", "Error df", "p"], rows)

    # Selection.

    def selected(self):
        methods_by_terms = {}
        for method, search in self.model["selection"].items():
            methods_by_terms.setdefault(tuple(search["selected"]), []).append(method)
        fits = {"Full model": self.fit}
        for methods in methods_by_terms.values():
            fits[", ".join(methods).capitalize()] = self.model["selection"][methods[0]]
        caption = f"The Full and Selected Models of {self.outcome}"
        return self._side_by_side("selected", caption, fits, {"Predicted R²": "predicted_r2", "AIC": "step_aic"})

    def trace(self, method):
        search = self.model["selection"][method]
        key, header = ("p", "p") if search["criterion"] == "p" else ("criterion", "AIC")
        start, *steps = search["trace"]
        actions = ["Start: all terms" if method == "backward" else "Start: no terms"]
        actions += [{"+": "Add ", "-": "Remove "}[step["move"][0]] + label(step["move"][1:]) for step in steps]
        rows = [[_METHODS[method]]]
        for action, step in zip(actions, [start, *steps], strict=True):
            rows.append([action, _share(step["r2"]), *_pick(step, key)])
        return Expected("trace", "Steps of the Selection", ["Step", "R²", header], rows)

    def subsets(self):
        rows = [
            [len(best["terms"]), ", ".join(map(label, best["terms"])), *_pick(best, "adj_r2 cp step_aic step_bic")]
            for best in self.model["selection"]["subsets"]["best"]
        ]
        headers = ["Size", "Terms", "Adjusted R²", "Cp", "AIC", "BIC"]
        return Expected("subsets", "Best Subsets of Each Size", headers, rows)

    def stability(self):
        searches = self.model["stability"]
        rows = [
            [label(term), *(Number(100 * search["inclusion"][term], 0) for search in searches.values())]
            for term in self.fit["terms"]
        ]
        headers = ["Term", *(f"{method.capitalize()} (%)" for method in searches)]
        return Expected("stability", "How Often Each Term Was Selected in Resamples", headers, rows)

    # Probes.

    def means(self):
        rows = []
        for variable, levels in self.model["marginal_means"].items():
            rows.append([label(variable)])
            rows += [[level, *_pick(each, "mean se ci")] for level, each in levels.items()]
        return Expected("means", f"Adjusted Means of {self.outcome}", ["Category", "M", "SE", self.ci], rows)

    def pairwise(self):
        rows = []
        for variable, pairs in self.model["pairwise"].items():
            rows.append([label(variable)])
            rows += [[f"{pair['second']} − {pair['first']}", *_pick(pair, "b se t p_holm")] for pair in pairs]
        headers = ["Comparison", "Difference", "SE", "t", "Holm p"]
        return Expected("pairwise", f"Pairwise Differences in {self.outcome}", headers, rows)

    def _conditional(self, kind, term, caption, moderators, estimates):
        rows = []
        for estimate in estimates:
            values = estimate["at"] if len(moderators) > 1 else [estimate["at"]]
            settings = [
                f"{label(name)} = {value if isinstance(value, str) else '{}'}"
                for name, value in zip(moderators, values, strict=True)
            ]
            numbers = [value for value in values if not isinstance(value, str)]
            rows.append([Phrase(", ".join(settings), *numbers), *_pick(estimate, "b se ci t p")])
        number = list(self.fit["terms"]).index(term) + 1
        return Expected(f"{kind}-{number}", caption, ["Condition", "b", "SE", self.ci, "t", "p"], rows)

    def slopes(self, term):
        focal, *moderators = term.split(":")
        caption = f"Simple Slopes of {label(focal)} Across {' and '.join(map(label, moderators))}"
        return self._conditional("slopes", term, caption, moderators, self.model["simple_slopes"][term])

    def products(self, term):
        pair, _, third = term.rpartition(":")
        caption = f"The {label(pair)} Interaction Across {label(third)}"
        return self._conditional("products", term, caption, [third], self.model["conditional_products"][term])

    def comparisons(self):
        (pair,) = self.model["comparisons"]
        rows = []
        for number, step in enumerate(pair["steps"], 1):
            name = f"{label(pair['first'])} − {label(pair['second'])}, Step {number}"
            rows.append([name, *_pick(step, "b se t p"), *_pick(step["standardized"], "b se t p")])
        headers = ["Comparison", *(f"Raw: {symbol}" for symbol in ("Δb", "SE", "t", "p"))]
        headers += [f"Standardized: {symbol}" for symbol in ("Δβ", "SE", "t", "p")]
        return Expected("comparisons", "Differences Between Slopes", headers, rows)

    def predictions(self, *, logged=False):
        rows = []
        for case in self.model["predictions"]:
            values = {name: value if isinstance(value, str) else f"{value:g}" for name, value in case["values"].items()}
            rows.append([", ".join(f"{label(name)} = {value}" for name, value in values.items())])
            row = ["", *_pick(case, "fit ci pi")]
            if logged:
                fit, low, high = np.exp([case["fit"], case["pi_low"], case["pi_high"]])
                row += [fit, Interval(low, high)]
            outside = case["outside_range"]
            rows.append([*row, f"Outside the range of {label(outside[0])}" if outside else "No"])
        raw = ["In raw units", f"{self.level} PI"] if logged else []
        headers = ["Case", "Predicted", self.ci, f"{self.level} PI", *raw, "Extrapolation"]
        return Expected("predictions", f"Predicted {self.outcome}", headers, rows)

    # How well the model holds.

    def bootstrap(self):
        drawn = self.model["bootstrap"]
        rows = []
        for name, b in drawn["b"].items():
            beta = _pick(drawn["beta"][name], "estimate ci") if name != "Intercept" else []
            rows.append([label(name), *_pick(b, "estimate se ci"), *beta])
        headers = ["Predictor", "b", "SE", self.ci, "β", self.ci]
        return Expected("bootstrap", f"Bootstrap Intervals for the Model of {self.outcome}", headers, rows)

    def validation(self):
        samples = {
            "The sample itself": self.fit,
            "Held-out folds": self.model["validation"]["cross_validation"],
            "Second sample": self.model["validation"]["second_sample"],
        }
        rows = [[name, *_pick(sample, "n r2 rmse mae")] for name, sample in samples.items()]
        headers = ["Cases predicted", "n", "R²", "RMSE", "MAE"]
        return Expected("validation", f"Accuracy of the Predictions of {self.outcome}", headers, rows)

    def robustness(self):
        influence = self.model["influence"]
        drawn = self.model.get("bootstrap")
        rows = []
        for name, conclusion in self.model["robustness"].items():
            row = [label(name), *_pick(self.fit["coefficients"][name], "b p"), *_pick(influence["hc3"][name], "se p")]
            row += _pick(influence["refit"]["coefficients"][name], "b p")
            if drawn:
                row.append(_interval(drawn["b"][name]))
            rows.append([*row, conclusion["verdict"].capitalize()])
        for claim in self.model["findings"]:
            if claim["about"] in ("model", "term") and "group" not in claim:
                rows.append(self._joint_robustness(claim))
        sturdy = "Cluster jackknife" if self.model["standard_errors"] == "cluster" else "HC3 errors"
        headers = ["Predictor", "As specified: b", "As specified: p", f"{sturdy}: SE", f"{sturdy}: p"]
        headers += ["Without 3 cases: b", "Without 3 cases: p"]
        if drawn:
            headers.append(f"Bootstrap {self.ci}")
        caption = f"Robustness of the Conclusions About {self.outcome}"
        return Expected("robustness", caption, [*headers, "Conclusion"], rows)

    def _joint_robustness(self, claim):
        others = [self.model["influence"]["hc3_tests"], self.model["influence"]["refit"]]
        if claim["about"] == "model":
            row = ["Whole model"]
            tests = [self.fit, *(other["overall"] for other in others)]
        else:
            row = [f"{label(claim['name'])}, all levels"]
            tests = [fit["terms"][claim["name"]] for fit in (self.fit, *others)]
        for test in tests:
            row += ["", P(test["p"])]
        if "bootstrap" in self.model:
            row.append("")
        return [*row, claim["verdict"].capitalize()]

    # Diagnostics.

    def collinearity(self):
        tests = self.model["assumptions"]
        proportions = tests["variance_proportions"]
        rows = [["Intercept", "", "", *proportions["Intercept"][-3:]]]
        for name, term in self.fit["terms"].items():
            if term["df"] == 1:
                rows.append([label(name), term["vif"], _share(term["tolerance"]), *proportions[name][-3:]])
            else:
                rows.append([label(name), vif_per_df(term), _share(1 / vif_per_df(term))])
                levels = [column for column in proportions if column.startswith(f"{name}[")]
                rows += [[label(level), "", "", *proportions[level][-3:]] for level in levels]
        indices = [Phrase("Proportion at condition index: {}", Number(i, 1)) for i in tests["condition_indices"][-3:]]
        return Expected(
            "collinearity-table", "Collinearity Statistics", ["Predictor", "VIF", "Tolerance", *indices], rows
        )

    def flags(self):
        rules = {
            "outliers": ["Studentized residual", "Bonferroni test"],
            "leverage_2x": ["Leverage", "Twice the mean"],
            "leverage_3x": ["Leverage", "Three times the mean"],
            "mahalanobis": ["Mahalanobis D²", "p < .001"],
            "cooks_over_1": ["Cook’s D", "1"],
            "cooks_4_over_n": ["Cook’s D", "4/n"],
            "dfbetas": ["DFBETAS, on any coefficient", "2/√n"],
            "dffits": ["DFFITS", "2√(k/n)"],
        }
        influence = self.model["influence"]
        rows = [[*rule, float(influence["cutoffs"][key]), influence["counts"][key]] for key, rule in rules.items()]
        return Expected("flags", "Cases Past the Customary Cutoffs", ["Measure", "Rule", "Cutoff", "Cases"], rows)

    def influential(self):
        keys = "case cooks_d leverage studentized mahalanobis dffits largest_dfbetas"
        rows = [_pick(case, keys) for case in self.model["influence"]["most_influential"]]
        headers = [
            "Case",
            "Cook’s D",
            "Leverage",
            "Studentized residual",
            "Mahalanobis D²",
            "DFFITS",
            "Largest |DFBETAS|",
        ]
        return Expected("influential", "The Most Influential Cases", headers, rows)

    def checks(self):
        rows = [
            [_CHECKS[check], self._evidence(check), _VERDICTS[verdict["status"]]]
            for check, verdict in self.model["checks"].items()
        ]
        return Expected("checks", f"Checks of the Model of {self.outcome}", ["Check", "Evidence", "Verdict"], rows)

    def _evidence(self, check):
        tests = self.model["assumptions"]
        match check:
            case "sample_size":
                return self._sample_size()
            case "missing_data":
                deleted = _percent(self.model["missing"]["share_deleted"])
                return Clauses(Phrase("{} incomplete rows deleted ({}%)", self.model["sample"]["incomplete"], deleted))
            case "reliability":
                return Phrase("Cronbach’s α = {}", self.model["scales"]["Trait"]["alpha"])
            case "linearity":
                return _linearity(tests["robust_reset"], tests["curvature"])
            case "equal_variance":
                return _equal_variance(tests["breusch_pagan"], tests["hc3_shift"])
            case "normality":
                return _normality(tests["shapiro_wilk"]["p"], tests["skewness"], tests["kurtosis"])
            case "independence" if "clustering" in tests:
                return Phrase(
                    "{} clusters, ICC = {}, design effect {}", *_pick(tests["clustering"], "clusters icc design_effect")
                )
            case "independence":
                return "The study states no order or clusters"
            case "collinearity":
                largest = max(map(vif_per_df, self.fit["terms"].values()))
                if not self.model["centers"]:
                    return Phrase("Largest VIF = {}", largest)
                additive = max(tests["additive_vif"].values())
                return Phrase("Largest VIF = {}, and {} without products and powers", largest, additive)
            case "influence":
                influence = self.model["influence"]
                outliers = [Phrase(text, influence["counts"]["outliers"]) for text in ("{} outlier", "{} outliers")]
                return Clauses(Phrase("Largest Cook’s D = {}", influence["most_influential"][0]["cooks_d"]), *outliers)

    def _sample_size(self):
        size = self.model["sample_size"]
        text = "{} cases"
        values = [self.fit["n"]]
        if "clustering" in self.model["assumptions"]:
            text += " in {} clusters"
            values.append(self.cases.school.nunique())
        if round(size["effective"]) != self.fit["n"]:
            text += ", worth about {} independent ones"
            values.append(Number(size["effective"], 0))
        return Phrase(text + ", {} per predictor", *values, Number(size["per_predictor"], 1))

    def remedies(self):
        checks = self.model["checks"]
        remedies = self.model["remedies"]
        failing = {check for remedy in remedies for check in remedy["still_failing"]}
        tried = [check for check in _CHECKS_IN_TRIALS if check in failing or checks[check]["status"] == "failed"]
        rows = [[Phrase("As specified (R² = {})", _share(self.fit["r2"]))]]
        rows += [[_CHECKS[check], self._evidence(check), _VERDICTS[checks[check]["status"]]] for check in tried]
        for remedy in remedies:
            name, trial = self._trial(remedy)
            # results.json lacks these of a trial.
            shapiro_wilk = stats.shapiro(trial.resid).pvalue
            kurtosis = stats.kurtosis(trial.resid, bias=False)
            evidence = {
                "linearity": _linearity(remedy["reset"]),
                "normality": _normality(shapiro_wilk, remedy["skewness"], kurtosis),
            }
            rows.append([Phrase(f"With {name} (R² = {{}})", _share(remedy["r2"]))])
            rows += [[_CHECKS[check], evidence[check], _verdict_of_trial(remedy, check)] for check in tried]
        return Expected("remedies", "The Model With Each Remedy", ["Check", "Evidence", "Verdict"], rows)

    def _trial(self, remedy):
        """The remedy in words, and the model with it."""
        outcome = self.cases[self.model["outcome"]]
        columns = design(self.name, self.cases)
        if remedy["kind"] == "square":
            variable = remedy["term"].removesuffix("^2")
            return f"a squared term for {label(variable)}", sm.OLS(
                outcome, columns.assign(square=columns[variable] ** 2)
            ).fit()
        name, transform = {"log": ("logarithm", np.log), "sqrt": ("square root", np.sqrt)}[remedy["kind"]]
        return f"the {name} of {self.outcome}", sm.OLS(transform(outcome), columns).fit()


def vif_per_df(term):
    return term["vif"] ** (1 / term["df"])


def _linearity(reset, curvature=None):
    first = Phrase("RESET p {}", P(reset["p"]))
    if reset["p"] < 0.05:
        first = Phrase("RESET p {}, {}% of the residual variance", P(reset["p"]), _percent(reset["effect"]))
    curves = [
        Phrase(f"curvature in {label(name)}, {{}}% of the residual variance", _percent(test["effect"]))
        for name, test in (curvature or {}).items()
    ]
    return Clauses(first, *curves)


def _equal_variance(breusch_pagan, hc3_shift):
    return Clauses(
        Phrase("Breusch–Pagan p {}", P(breusch_pagan["p"])),
        Phrase("explains {}% of the spread", _percent(breusch_pagan["effect"])),
        Phrase("HC3 moves an SE by {}%", _percent(hc3_shift)),
    )


def _normality(p, skewness, kurtosis):
    return Phrase("Shapiro–Wilk p {}; skewness {}, kurtosis {}", P(p), skewness, kurtosis)


def _verdict_of_trial(remedy, check):
    if check in remedy["still_failing"]:
        return "Needs attention"
    return "Minor" if check in remedy["eases"] else "No problem found"
