"""Random studies: every claim of the finished report is read back, and checked against a plain refit by statsmodels."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.diagnostic import het_breuschpagan

from regpipe import regress
from reports import assert_well_formed, document, page_one, prose

NAME = r"(?:x\d|two|three)(?: × x\d|²)?"
NAMES = rf"{NAME}(?:(?:,|, and|, or| and| or) {NAME})*"
IN_STATSMODELS = {"x1:x2": "x1:x2", "x1^2": "I(x1 ** 2)"}
IN_WORDS = {"x1:x2": "x1 × x2", "x1^2": "x1²"}


@dataclass
class Study:
    data: pd.DataFrame
    terms: list[str]
    alpha: float
    errors: str
    by: str | None

    def fit(self, data=None, errors=None, outcome="y", added_terms=()):
        data = self.data if data is None else data
        errors = errors or self.errors
        terms = [IN_STATSMODELS.get(term, term) for term in self.terms]
        model = smf.ols(f"{outcome} ~ {' + '.join([*terms, *added_terms])}", data)
        return model.fit(cov_type="HC3" if errors == "hc3" else "nonrobust", use_t=True)

    def are_significant(self, fit, coefficients):
        """By their joint F test."""
        positions = [fit.params.index.get_loc(name) for name in coefficients]
        return bool(fit.f_test(np.eye(len(fit.params))[positions]).pvalue < self.alpha)

    def decisions(self, fit):
        """For the model and each term and coefficient: 0 if it is not significant, or else its sign."""
        slopes = fit.params[1:]
        decisions = {name: np.sign(b) if fit.pvalues[name] < self.alpha else 0 for name, b in slopes.items()}
        levels_of_three = [name for name in slopes.index if name.startswith("three")]
        if levels_of_three:
            decisions["three"] = int(self.are_significant(fit, levels_of_three))
        decisions["model"] = int(self.are_significant(fit, slopes.index))
        return decisions

    def of_term(self, decisions, term):
        if term == "two":
            return decisions["two[T.b]"]
        return decisions[IN_STATSMODELS.get(term, term)]

    def most_influential(self, data):
        cooks_distance = self.fit(data, "classical").get_influence().cooks_distance[0]
        return data.index[np.argsort(-cooks_distance)[:3]]

    def report(self):
        keys = {"alpha": self.alpha, "standard_errors": self.errors}
        if self.by:
            keys["by"] = self.by
        report = document(regress(self.data, "y", self.terms, **keys))
        assert_well_formed(report)
        return report


def random_study(seed, by=None):
    rng = np.random.default_rng(seed)
    data = random_data(rng, has_groups=by is not None)
    terms = ["x2"]
    terms += [term for term in ("x1", "x3", "two", "three") if rng.random() < 0.6]
    if "x1" in terms and rng.random() < 0.4 and not by:
        terms.append(str(rng.choice(["x1:x2", "x1^2"])))
    alpha = float(rng.choice([0.05, 0.05, 0.01]))
    errors = str(rng.choice(["classical", "hc3"]))
    return Study(data=data, terms=terms, alpha=alpha, errors=errors, by=by)


def random_data(rng, has_groups):
    n = int(rng.choice([120, 300] if has_groups else [45, 100, 300]))
    data = pd.DataFrame(rng.normal(size=(n, 3)), columns=["x1", "x2", "x3"])
    data["x3"] += rng.choice([0, 2]) * data.x1
    data["two"] = rng.choice(["a", "b"], n)
    data["three"] = rng.choice(["a", "b", "c"], n)
    data["group"] = rng.choice(["A", "B"], n)

    def effect():
        return rng.choice([0, 0, -1, 1]) * rng.uniform(1, 5) / n**0.5

    y = sum(effect() * column for column in (data.x1, data.x2, data.x3, data.x1 * data.x2, data.x1**2))
    y += 2 * effect() * (data.two == "b") + 2 * effect() * (data.three == "c")
    y_shift_in_b = 3 * effect() * data.x2 + 8 * effect()
    x2_shift_in_b = rng.choice([0, 3])
    if has_groups:
        y += (data.group == "B") * y_shift_in_b
        data["x2"] += (data.group == "B") * x2_shift_in_b
    errors = rng.normal(size=n)
    spread = np.exp(rng.choice([0, 0, 0.4]) * data.x2.clip(-2, 2))
    y += errors * spread
    data["y"] = np.exp(y / 2) if rng.random() < 0.3 else y - y.min() + 1
    if rng.random() < 0.4:
        far_values = rng.uniform(5, 14) + rng.normal(0, 0.1, 3)
        data.loc[:2, rng.choice(["x1", "x2"])] = far_values
        data.loc[:2, "y"] = data.y.mean() + data.y.std() * rng.uniform(2, 8)
    data[["x1", "x2"]] -= data[["x1", "x2"]].mean()
    return data


def named(pattern, text):
    """The terms that stand in the text where the pattern has NAMES."""
    lists = re.findall(pattern.replace("NAMES", NAMES), text)
    return set(re.findall(NAME, " ".join(lists)))


def effect_size(r2):
    f2 = r2 / (1 - r2)
    for size, least in (("large", 0.35), ("medium", 0.15), ("small", 0.02)):
        if f2 >= least:
            return size
    return "negligible"


@pytest.mark.parametrize("seed", range(60))
def test_direction_significance_standing_and_remedies(seed):
    study = random_study(seed)
    report = study.report()
    said = page_one(report)
    fit = study.fit()
    decisions = study.decisions(fit)
    check_findings(study, decisions, said, prose(report))
    assert ("did not account for a statistically significant share" in said) == (not decisions["model"])
    expected_sizes = [effect_size(fit.rsquared)] if decisions["model"] else []
    assert re.findall(r"a (\w+) effect by", said) == expected_sizes
    check_standing(study, fit, said)
    check_remedies(study, prose(report))


def check_standing(study, fit, said):
    refit = study.fit(study.data.drop(study.most_influential(study.data)))
    decisions = study.decisions(fit)
    refit_decisions = study.decisions(refit)
    holds = decisions == refit_decisions == study.decisions(study.fit(errors="hc3"))
    both_have_a_size = decisions["model"] and refit_decisions["model"]
    keeps_size = not both_have_a_size or effect_size(refit.rsquared) == effect_size(fit.rsquared)
    assert ("The findings stand" in said) == (holds and keeps_size)
    if not holds:
        assert "Not every finding stands" in said
    assert set(re.findall(r"without those cases the effect is (\w+)", said)) <= {effect_size(refit.rsquared)}


def conditional_terms(terms):
    if "x1:x2" in terms:
        return {"x1", "x2"}
    return {"x1"} if "x1^2" in terms else set()


def check_findings(study, decisions, said, everything):
    signs = {IN_WORDS.get(term, term): study.of_term(decisions, term) for term in study.terms}
    conditional = conditional_terms(study.terms)
    for sign, word, adverb in ((1, "higher", "positively"), (-1, "lower", "negatively")):
        slopes = {name for name in ("x1", "x2", "x3") if signs.get(name) == sign}
        assert named(rf"higher (NAMES) (?:went )?with {word} y", said) == slopes
        assert named(rf"(NAMES) was {adverb} associated", everything) == slopes - conditional
    levels = re.findall(r"y was higher where two was (\w)", said)
    assert levels == {1: ["b"], -1: ["a"]}.get(signs.get("two"), [])
    assert ("y differed by three" in said) == bool(signs.get("three"))
    assert ("the association of x1 with y depended on x2" in said) == bool(signs.get("x1 × x2"))
    assert ("the association with x1 was curved" in said) == bool(signs.get("x1²"))
    if len(signs) == 1:
        return
    if "No single predictor" in said:
        assert not any(signs.values())
    else:
        silent = {name for name, sign in signs.items() if not sign} - conditional
        assert named("no significant association for (NAMES)", said) == silent


def check_remedies(study, said):
    outcomes = {"the logarithm of y": "np.log(y)", "the square root of y": "np.sqrt(y)"}
    phrases = r"the tests no longer detected a problem with ([a-z, ]+)|a departure from ([a-z, ]+) was still detectable"
    for remedy, cured, eased in re.findall(rf"With (a squared term for x\d|the [a-z ]+ of y), (?:{phrases})", said):
        added_terms = [] if remedy in outcomes else [f"I({remedy[-2:]} ** 2)"]
        for check in ("linearity", "equal variance"):
            if check in cured + eased:
                detected = departs(study, check, outcomes.get(remedy, "y"), added_terms)
                assert detected in (None, check in eased), (remedy, check)


def departs(study, check, outcome, added_terms):
    """Whether the model with a remedy still departs from the assumption, or None where these tests cannot tell."""
    fit = study.fit(outcome=outcome, added_terms=added_terms)
    if check == "equal variance":  # Levene's test and the shift under HC3 may detect one too
        return True if het_breuschpagan(fit.resid, fit.model.exog)[1] < study.alpha else None
    if len(study.terms) == 1 and added_terms:  # the powers of the fitted values are then nearly redundant
        return None
    data = study.data.assign(fitted=(fit.fittedvalues - fit.fittedvalues.mean()) / fit.fittedvalues.std())

    def p_of_adding(*terms):
        wider = study.fit(data, outcome=outcome, added_terms=[*added_terms, *terms])
        positions = [wider.params.index.get_loc(term) for term in terms]
        return wider.f_test(np.eye(len(wider.params))[positions]).pvalue

    squares = [f"I({name} ** 2)" for name in ("x1", "x2", "x3") if name in study.terms]
    new_squares = [square for square in squares if square not in fit.params]
    is_curved = any(p_of_adding(square) * len(new_squares) < study.alpha for square in new_squares)
    return bool(is_curved or p_of_adding("I(fitted ** 2)", "I(fitted ** 3)") < study.alpha)


def differences_by_group(study, data, errors=None):
    """Whether each term differs between the groups, and under "all" whether they do together."""
    fit = study.fit(data, errors, added_terms=["group", *(f"group:{term}" for term in study.terms)])
    products = [name for name in fit.params.index if ":" in name]
    differs = {"all": study.are_significant(fit, products)}
    for term in study.terms:
        differs[term] = study.are_significant(fit, [name for name in products if term in name])
    return differs


@pytest.mark.parametrize("seed", range(25))
def test_claims_about_groups(seed):
    study = random_study(seed, by="group")
    said = page_one(study.report())
    groups = {level: study.data[study.data.group == level] for level in "AB"}
    within = {level: study.decisions(study.fit(data)) for level, data in groups.items()}
    differs = differences_by_group(study, study.data)
    assert bool(re.search(r"The slopes? differed by group", said)) == differs["all"]
    reported_by_group = dict(
        re.findall(rf"The (?:slope of|term) ({NAME})(?:, which differed by group,)? was ([^.]+)", said)
    )
    assert {term for term in study.terms if differs[term]} <= reported_by_group.keys()
    assert not named(r"higher (NAMES) (?:went )?with", said) & reported_by_group.keys()
    for term, words in reported_by_group.items():
        for result, levels in re.findall(r"(positive|negative|not significant|significant) in (A and B|A|B)", words):
            allowed = {"positive": [1], "negative": [-1], "not significant": [0], "significant": [-1, 1]}[result]
            assert all(study.of_term(within[level], term) in allowed for level in levels.split(" and "))
    for sign, word in ((1, "higher"), (-1, "lower")):
        for name in named(rf"higher (NAMES) (?:went )?with {word} y", said):
            assert any(np.sign(study.fit(data).params[name]) == sign for data in groups.values())
    if "The findings stand" in said:
        removed = {level: study.most_influential(data) for level, data in groups.items()}
        rest = study.data.drop([*removed["A"], *removed["B"]])
        assert differences_by_group(study, rest)["all"] == differs["all"]
        assert differences_by_group(study, study.data, "hc3")["all"] == differs["all"]
        for level, data in groups.items():
            refit = study.decisions(study.fit(data.drop(removed[level])))
            assert all(study.of_term(refit, term) == study.of_term(within[level], term) for term in reported_by_group)
