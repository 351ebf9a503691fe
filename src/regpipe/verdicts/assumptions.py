"""Verdicts on linearity, equal variance, normality and independence.

A check fails if its test is significant and the departure is large enough to matter, and it passes only if there
were enough cases to find a medium departure.
"""

from math import nan

from regpipe.diagnostics.assumptions import Assumptions
from regpipe.inference.few_clusters import FEW_IN_ALL
from regpipe.inference.records import Reason, Test
from regpipe.inference.significance import is_significant
from regpipe.models.fit import Fit
from regpipe.study.features import StandardErrors
from regpipe.verdicts.checks import Check, Observed, Status, check

POWERED_DF = 65  # where a test of two added terms reaches power .80 for f² = .15
NOTABLE_SHARE = 0.02  # Cohen's small effect
NOTABLE_SE_SHIFT = 0.15
SERIOUS_SE_SHIFT = 0.25  # needs no test to confirm it
LARGE_SAMPLE = 300
SHAPE_LIMITS = {False: (1.0, 2.0), True: (2.0, 7.0)}  # of skewness and kurtosis, by whether the sample is large
NOTABLE_DW_DISTANCE = 0.2
NOTABLE_DESIGN_EFFECT = 1.1
FEW_CLUSTERS = FEW_IN_ALL


def assumption_checks(tests: Assumptions, fit: Fit, alpha: float, errors: StandardErrors) -> dict[str, Check]:
    checks = {
        "linearity": _linearity(tests, alpha),
        "equal_variance": _equal_variance(tests, alpha, errors),
        "normality": _normality(tests, fit, alpha),
        "independence": _independence(tests, fit, alpha, errors),
    }
    if fit.df_residual >= POWERED_DF:
        return checks
    passed = [name for name, verdict in checks.items() if verdict.status == Status.PASSED]
    return checks | {name: Check(Status.INCONCLUSIVE) for name in passed}


def _significant(tests: dict[str, Test], alpha: float) -> dict[str, Test]:
    """With Bonferroni's correction, as there is a test for each predictor."""
    return {name: test for name, test in tests.items() if is_significant(test.p * len(tests), alpha)}


def _notable(test: Test) -> bool:
    return (test.effect or 0) >= NOTABLE_SHARE


def _linearity(tests: Assumptions, alpha: float) -> Check:
    reset = tests.robust_reset
    if reset.reason and not tests.curvature:
        return Check(Status.NOT_JUDGED)
    is_detected = is_significant(reset.p, alpha)
    curved = _significant(tests.curvature, alpha)
    by_size = sorted(curved, key=lambda name: -(curved[name].effect or 0))
    findings: Observed = {
        "reset": is_detected and _notable(reset),
        "curved": [name for name in by_size if _notable(curved[name])],
        "slight_reset": is_detected and not _notable(reset),
        "slightly_curved": [name for name in by_size if not _notable(curved[name])],
    }
    return check(findings, serious={"reset", "curved"})


def _equal_variance(tests: Assumptions, alpha: float, errors: StandardErrors) -> Check:
    overall = tests.breusch_pagan
    if errors != "classical" and overall.reason != Reason.PERFECT_FIT:
        return Check(Status.HANDLED)
    if overall.reason:
        return Check(Status.NOT_JUDGED)
    groups = _significant(tests.levene, alpha)
    detected = list(groups.values())
    if is_significant(overall.p, alpha):
        detected.append(overall)
    is_large = any(map(_notable, detected))
    moves_errors = tests.hc3_shift > (NOTABLE_SE_SHIFT if detected else SERIOUS_SE_SHIFT)
    findings: Observed = {
        "breusch_pagan": is_significant(overall.p, alpha),
        "levene": list(groups),
        "large": is_large,
        "moves_errors": moves_errors,
        "nudges_errors": not moves_errors and tests.hc3_shift > NOTABLE_SE_SHIFT,
        "matters": is_large or moves_errors,
    }
    return check(findings, serious={"matters"})


def unequal_share(tests: Assumptions, verdict: Check) -> float:
    """The largest share of the residuals' spread that a significant test explains."""
    detected = [tests.levene[name] for name in verdict.findings.get("levene", [])]
    if "breusch_pagan" in verdict.findings:
        detected.append(tests.breusch_pagan)
    return max((test.effect or 0 for test in detected), default=nan)


def _normality(tests: Assumptions, fit: Fit, alpha: float) -> Check:
    test = tests.shapiro_wilk
    if test.reason in (Reason.PERFECT_FIT, Reason.TOO_FEW_CASES, Reason.TOO_FEW_VALUES):
        return Check(Status.NOT_JUDGED)
    # Without a p value, a departure counts as detected where the shape is visibly off.
    is_visibly_off = abs(tests.skewness) > 0.5 or abs(tests.kurtosis) > 1
    detected = is_visibly_off if test.reason else is_significant(test.p, alpha)
    most_skewness, most_kurtosis = SHAPE_LIMITS[fit.n >= LARGE_SAMPLE]
    findings: Observed = {
        "detected": detected,
        "skewed": detected and abs(tests.skewness) > most_skewness,
        "heavy_tails": detected and tests.kurtosis > most_kurtosis,
        "small_sample": detected and fit.df_residual < POWERED_DF,
    }
    return check(findings, serious={"skewed", "heavy_tails", "small_sample"})


def _independence(tests: Assumptions, fit: Fit, alpha: float, errors: StandardErrors) -> Check:
    serial = tests.durbin_watson
    grouped = tests.clustering
    has_serial_test = tests.ordered and not serial.reason
    if not has_serial_test and grouped is None and not tests.repeated_people:
        return Check(Status.NOT_JUDGED)
    detected = has_serial_test and is_significant(serial.p, alpha)
    is_clustered = errors == "cluster"
    is_large = abs(serial.statistic - 2) > NOTABLE_DW_DISTANCE
    findings: Observed = {
        "serial": detected and is_large,
        "slightly_serial": detected and not is_large,
        "clustered": grouped is not None and not is_clustered and grouped.design_effect > NOTABLE_DESIGN_EFFECT,
        "repeated": grouped is None and tests.repeated_people,
        "few_clusters": grouped is not None and tests.plain_clusters and grouped.clusters < FEW_CLUSTERS,
        "withheld": [name for name, term in fit.terms.items() if term.reasons.get("p") == Reason.RESTS_ON_FEW_CLUSTERS],
        "corrected": [name for name, term in fit.terms.items() if term.correction],
    }
    verdict = check(
        findings, serious={"serial", "clustered", "repeated", "few_clusters", "withheld"}, remarks={"corrected"}
    )
    if is_clustered and verdict.status == Status.PASSED:
        return Check(Status.HANDLED, verdict.findings)
    return verdict
