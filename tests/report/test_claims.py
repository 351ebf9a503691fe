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

    def fit(self, data=None, errors=None, outcome="y", more=()):
        terms = [IN_STATSMODELS.get(term, term) for term in self.terms]
        model = smf.ols(f"{outcome} ~ {' + '.join([*terms, *more])}", self.data if data is None else data)
        return model.fit(cov_type="HC3" if (errors or self.errors) == "hc3" else "nonrobust", use_t=True)

    def decisions(self, fit):
        """For the model and each term and coefficient: 0 if it is not significant, or else its sign."""
        found = {name: (fit.pvalues[name] < self.alpha) * np.sign(b) for name, b in fit.params[1:].items()}
        rows = np.eye(len(fit.params))
        if levels := [i for i, name in enumerate(fit.params.index) if name.startswith("three")]:
            found["three"] = int(fit.f_test(rows[levels]).pvalue < self.alpha)
        return found | {"model": int(fit.f_test(rows[1:]).pvalue < self.alpha)}

    def of_term(self, decisions, term):
        return decisions[{"two": "two[T.b]"}.get(term, IN_STATSMODELS.get(term, term))]

    def most_influential(self, data):
        return data.index[np.argsort(-self.fit(data, "classical").get_influence().cooks_distance[0])[:3]]

    def report(self):
        keys = {"alpha": self.alpha, "standard_errors": self.errors} | ({"by": self.by} if self.by else {})
        report = document(regress(self.data, "y", self.terms, **keys))
        assert_well_formed(report)
        return report


def random_study(seed, by=None):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([120, 300] if by else [45, 100, 300]))
    data = pd.DataFrame(rng.normal(size=(n, 3)), columns=["x1", "x2", "x3"])
    data["x3"] += rng.choice([0, 2]) * data.x1
    data["two"], data["three"], data["group"] = (rng.choice(list(levels), n) for levels in ("ab", "abc", "AB"))

    def effect():
        return rng.choice([0, 0, -1, 1]) * rng.uniform(1, 5) / n**0.5

    y = sum(effect() * column for column in (data.x1, data.x2, data.x3, data.x1 * data.x2, data.x1**2))
    y += 2 * effect() * (data.two == "b") + 2 * effect() * (data.three == "c")
    y += (data.group == "B") * (3 * effect() * data.x2 + 8 * effect()) * bool(by)
    data["x2"] += (data.group == "B") * rng.choice([0, 3]) * bool(by)
    y += rng.normal(size=n) * np.exp(rng.choice([0, 0, 0.4]) * data.x2.clip(-2, 2))
    data["y"] = np.exp(y / 2) if rng.random() < 0.3 else y - y.min() + 1
    if rng.random() < 0.4:
        data.loc[:2, rng.choice(["x1", "x2"])] = rng.uniform(5, 14) + rng.normal(0, 0.1, 3)
        data.loc[:2, "y"] = data.y.mean() + data.y.std() * rng.uniform(2, 8)
    terms = ["x2", *(term for term in ("x1", "x3", "two", "three") if rng.random() < 0.6)]
    terms += [str(rng.choice(["x1:x2", "x1^2"]))] if "x1" in terms and rng.random() < 0.4 and not by else []
    data[["x1", "x2"]] -= data[["x1", "x2"]].mean()
    return Study(data, terms, float(rng.choice([0.05, 0.05, 0.01])), str(rng.choice(["classical", "hc3"])), by)


def named(pattern, text):
    return {name for found in re.findall(pattern.replace("NAMES", NAMES), text) for name in re.findall(NAME, found)}


def size(r2):
    f2 = r2 / (1 - r2)
    return "large" if f2 >= 0.35 else "medium" if f2 >= 0.15 else "small" if f2 >= 0.02 else "negligible"


@pytest.mark.parametrize("seed", range(60))
def test_direction_significance_standing_and_remedies(seed):
    study = random_study(seed)
    report, fit = study.report(), study.fit()
    said, decisions = page_one(report), study.decisions(fit)
    check_findings(study, decisions, said, prose(report))
    assert ("did not account for a statistically significant share" in said) == (not decisions["model"])
    assert re.findall(r"a (\w+) effect by", said) == [size(fit.rsquared)] * decisions["model"]
    refit = study.fit(study.data.drop(study.most_influential(study.data)))
    holds = decisions == study.decisions(refit) == study.decisions(study.fit(errors="hc3"))
    keeps_size = not (decisions["model"] and study.decisions(refit)["model"]) or size(refit.rsquared) == size(
        fit.rsquared
    )
    assert ("The findings stand" in said) == (holds and keeps_size)
    assert "Not every finding stands" in said or holds
    assert set(re.findall(r"without those cases the effect is (\w+)", said)) <= {size(refit.rsquared)}
    check_remedies(study, prose(report))


def check_findings(study, decisions, said, everything):
    signs = {IN_WORDS.get(term, term): study.of_term(decisions, term) for term in study.terms}
    conditional = {"x1", "x2"} if "x1:x2" in study.terms else {"x1"} if "x1^2" in study.terms else set()
    for sign, word, adverb in ((1, "higher", "positively"), (-1, "lower", "negatively")):
        slopes = {name for name in ("x1", "x2", "x3") if signs.get(name) == sign}
        assert named(rf"higher (NAMES) (?:went )?with {word} y", said) == slopes
        assert named(rf"(NAMES) was {adverb} associated", everything) == slopes - conditional
    levels = re.findall(r"y was higher where two was (\w)", said)
    assert levels == {1: ["b"], -1: ["a"]}.get(signs.get("two"), [])
    assert ("y differed by three" in said) == bool(signs.get("three"))
    assert ("the association of x1 with y depended on x2" in said) == bool(signs.get("x1 × x2"))
    assert ("the association with x1 was curved" in said) == bool(signs.get("x1²"))
    if "No single predictor" in said or len(signs) == 1:
        assert len(signs) == 1 or not any(signs.values())
    else:
        silent = {name for name, sign in signs.items() if not sign} - conditional
        assert named("no significant association for (NAMES)", said) == silent


def check_remedies(study, said):
    outcomes = {"the logarithm of y": "np.log(y)", "the square root of y": "np.sqrt(y)"}
    phrases = r"the tests no longer detected a problem with ([a-z, ]+)|a departure from ([a-z, ]+) was still detectable"
    for remedy, cured, eased in re.findall(rf"With (a squared term for x\d|the [a-z ]+ of y), (?:{phrases})", said):
        more = [] if remedy in outcomes else [f"I({remedy[-2:]} ** 2)"]
        for check in ("linearity", "equal variance"):
            if check in cured + eased:
                detected = departs(study, check, outcomes.get(remedy, "y"), more)
                assert detected is None or detected == (check in eased), (remedy, check)


def departs(study, check, outcome, more):
    fit = study.fit(outcome=outcome, more=more)
    if check == "equal variance":  # Levene's test and the shift under HC3 may detect one too
        return True if het_breuschpagan(fit.resid, fit.model.exog)[1] < study.alpha else None
    data = study.data.assign(fitted=(fit.fittedvalues - fit.fittedvalues.mean()) / fit.fittedvalues.std())

    def p_of_adding(*terms):
        wider = study.fit(data, outcome=outcome, more=[*more, *terms])
        return wider.f_test(np.eye(len(wider.params))[[wider.params.index.get_loc(term) for term in terms]]).pvalue

    squared = [*more, *map(IN_STATSMODELS.get, study.terms)]
    squares = [f"I({x} ** 2)" for x in ("x1", "x2", "x3") if x in study.terms and f"I({x} ** 2)" not in squared]
    is_curved = any(p_of_adding(square) * len(squares) < study.alpha for square in squares)
    if len(study.terms) == 1 and more:  # the powers of the fitted values are then nearly redundant
        return None
    return bool(is_curved or p_of_adding("I(fitted ** 2)", "I(fitted ** 3)") < study.alpha)


@pytest.mark.parametrize("seed", range(25))
def test_claims_about_groups(seed):
    study = random_study(seed, by="group")
    said, groups = page_one(study.report()), dict(list(study.data.groupby("group")))
    within = {level: study.decisions(study.fit(data)) for level, data in groups.items()}

    def differences(data, errors=None):
        fit = study.fit(data, errors, more=["group", *(f"group:{term}" for term in study.terms)])
        products = {
            name: row for name, row in zip(fit.params.index, np.eye(len(fit.params)), strict=True) if ":" in name
        }
        tests = {term: [row for name, row in products.items() if term in name] for term in study.terms}
        return {
            key: fit.f_test(rows).pvalue < study.alpha for key, rows in (tests | {"all": [*products.values()]}).items()
        }

    differs = differences(study.data)
    assert bool(re.search(r"The slopes? differed by group", said)) == differs["all"]
    apart = dict(re.findall(rf"The (?:slope of|term) ({NAME})(?:, which differed by group,)? was ([^.]+)", said))
    assert {term for term in study.terms if differs[term]} <= apart.keys()
    assert not named(r"higher (NAMES) (?:went )?with", said) & apart.keys()
    for term, words in apart.items():
        for result, levels in re.findall(r"(positive|negative|not significant|significant) in (A and B|A|B)", words):
            allowed = {"positive": [1], "negative": [-1], "not significant": [0], "significant": [-1, 1]}[result]
            assert all(study.of_term(within[level], term) in allowed for level in levels.split(" and "))
    for sign, word in ((1, "higher"), (-1, "lower")):
        for name in named(rf"higher (NAMES) (?:went )?with {word} y", said):
            assert any(np.sign(study.fit(data).params[name]) == sign for data in groups.values())
    if "The findings stand" in said:
        removed = {level: study.most_influential(data) for level, data in groups.items()}
        rest = study.data.drop([*removed["A"], *removed["B"]])
        assert differences(rest)["all"] == differences(study.data, "hc3")["all"] == differs["all"]
        for level, data in groups.items():
            refit = study.decisions(study.fit(data.drop(removed[level])))
            assert all(study.of_term(refit, term) == study.of_term(within[level], term) for term in apart)
