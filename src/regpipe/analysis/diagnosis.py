"""The assumptions stage: tests, verdicts, plots, and a trial of the usual remedy for whatever fails."""

from contextlib import suppress
from dataclasses import dataclass, replace

from regpipe.data.sample import Sample
from regpipe.errors import StudyError
from regpipe.statistics.assumptions import Assumptions, assumptions
from regpipe.statistics.fit import Fit, fit_terms
from regpipe.statistics.model import Model, build_model
from regpipe.statistics.records import Test, hidden
from regpipe.statistics.residual_plots import ResidualPlots, residual_plots
from regpipe.statistics.residuals import Residuals
from regpipe.study.terms import Formula, Part, Term
from regpipe.verdicts.assumptions import assumption_checks
from regpipe.verdicts.checks import Check, Status

_CURABLE = ("linearity", "equal_variance", "normality")


@dataclass(frozen=True)
class Remedy:
    kind: str  # log or sqrt of the outcome, or square of a predictor
    term: str
    r2: float
    reset: Test
    breusch_pagan: Test
    skewness: float
    cures: list[str]
    still_failing: list[str]
    changed_decisions: list[str]
    formula: Formula = hidden()


@dataclass(frozen=True)
class Diagnosis:
    tests: Assumptions
    checks: dict[str, Check]
    remedies: list[Remedy]
    plots: ResidualPlots | None


def diagnose(model: Model, sample: Sample, fit: Fit, *, plots: bool) -> Diagnosis:
    residuals = Residuals(model)
    tests = assumptions(residuals, sample)
    checks = assumption_checks(tests, fit, model.alpha, model.system.errors)
    drawn = residual_plots(residuals, sample) if plots else None
    del residuals
    remedies = []
    for kind, (name, formula) in _candidates(model.formula, tests, checks).items():
        with suppress(StudyError):  # the log of an outcome that reaches zero, say
            remedies.append(_trial(model, sample, fit, checks, kind, name, formula))
    return Diagnosis(tests, checks, remedies, drawn)


def _failing(checks: dict[str, Check]) -> list[str]:
    return [name for name in _CURABLE if checks[name].status == Status.FAILED]


def _candidates(formula: Formula, tests: Assumptions, checks: dict[str, Check]) -> dict[str, tuple[str, Formula]]:
    failing, candidates = _failing(checks), {}
    if "linearity" in failing and tests.curvature:
        most_curved = max(tests.curvature, key=lambda name: tests.curvature[name].effect or 0)
        square = next(Term((part, part)) for part in formula.parts if part.name == most_curved)
        last = list(formula.blocks)[-1]
        blocks = formula.blocks | {last: (*formula.blocks[last], square)}
        candidates["square"] = square.name, replace(formula, blocks=blocks)
    for transform in ("log", "sqrt") if failing and not formula.outcome.transform else ():
        outcome = Part(formula.outcome.variable, transform)
        candidates[transform] = outcome.name, replace(formula, outcome=outcome)
    return candidates


def _trial(
    model: Model, sample: Sample, fit: Fit, checks: dict[str, Check], kind: str, name: str, formula: Formula
) -> Remedy:
    alpha, errors = model.alpha, model.system.errors
    changed = build_model(formula, sample, alpha, errors)
    new_fit, tests = fit_terms(changed, formula.terms), assumptions(Residuals(changed), sample)
    failing = _failing(assumption_checks(tests, new_fit, alpha, errors))
    return Remedy(
        kind=kind,
        term=name,
        r2=new_fit.r2,
        reset=tests.robust_reset,
        breusch_pagan=tests.breusch_pagan,
        skewness=tests.skewness,
        cures=[check for check in _failing(checks) if check not in failing],
        still_failing=failing,
        changed_decisions=[k for k, term in fit.terms.items() if (term.p < alpha) != (new_fit.terms[k].p < alpha)],
        formula=formula,
    )
