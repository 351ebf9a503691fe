"""The assumptions stage: tests, verdicts, plots, and a trial of the usual remedy for whatever fails."""

from contextlib import suppress
from dataclasses import dataclass, replace

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.score import Scored
from regpipe.diagnostics.assumptions import Assumptions
from regpipe.diagnostics.linear.assumptions import assumptions
from regpipe.diagnostics.linear.residual_plots import residual_plots
from regpipe.diagnostics.linear.residuals import Residuals
from regpipe.diagnostics.residual_plots import ResidualPlots
from regpipe.errors import StudyError
from regpipe.inference.records import Test, hidden
from regpipe.inference.significance import is_significant
from regpipe.models.fit import Fit, fit_terms
from regpipe.models.model import Model, build_model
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
    cures: list[str]  # failed checks that then find nothing
    eases: list[str]  # those that still find a departure, but a small one
    still_failing: list[str]
    changed_decisions: list[str]
    formula: Formula = hidden()
    tests: Assumptions = hidden()
    checks: dict[str, Check] = hidden()

    @property
    def still_detected(self) -> list[str]:
        """Of the checks that it eases. Equal variance may be minor by HC3's errors alone, with no test significant."""
        return [check for check in self.eases if list(self.checks[check].findings) != ["nudges_errors"]]


@dataclass(frozen=True)
class Diagnosis:
    tests: Assumptions
    checks: dict[str, Check]
    remedies: list[Remedy]
    plots: ResidualPlots | None

    def best_remedy(self, check: str) -> Remedy | None:
        helpful = [remedy for remedy in self.remedies if check in remedy.cures + remedy.eases]
        return min(helpful, key=lambda remedy: (len(remedy.still_failing), check in remedy.eases), default=None)

    @property
    def checks_in_trials(self) -> list[str]:
        """Those that fail as the model stands, or with some remedy."""
        failing = set(_failing(self.checks))
        for remedy in self.remedies:
            failing.update(remedy.still_failing)
        return [check for check in _CURABLE if check in failing]


def run(model: Model, scored: Scored, enter: Fit, *, plots: bool) -> Diagnosis:
    sample = scored.sample
    residuals = Residuals(model)
    tests = assumptions(residuals, sample)
    checks = assumption_checks(tests, enter, model.alpha, model.errors.kind)
    drawn = residual_plots(residuals, sample) if plots else None
    del residuals  # as large as the data, and each trial makes its own
    remedies = []
    for kind, (name, formula) in _candidates(model.formula, tests, checks).items():
        with suppress(StudyError):  # the log of an outcome that reaches zero, say
            remedies.append(_trial(model, sample, enter, checks, kind=kind, name=name, formula=formula))
    return Diagnosis(tests, checks, remedies, drawn)


def _failing(checks: dict[str, Check]) -> list[str]:
    return [name for name in _CURABLE if checks[name].status == Status.FAILED]


def _candidates(formula: Formula, tests: Assumptions, checks: dict[str, Check]) -> dict[str, tuple[str, Formula]]:
    """The name of what each kind of remedy changes, and the formula with that change."""
    failing = _failing(checks)
    candidates = {}
    if "linearity" in failing and tests.curvature:
        most_curved = max(tests.curvature, key=lambda name: tests.curvature[name].effect or 0)
        square = next(Term((part, part)) for part in formula.parts if part.name == most_curved)
        last = list(formula.blocks)[-1]
        blocks = formula.blocks | {last: (*formula.blocks[last], square)}
        candidates["square"] = square.name, replace(formula, blocks=blocks)
    if failing and not formula.outcome.transform:
        for transform in ("log", "sqrt"):
            outcome = Part(formula.outcome.variable, transform)
            candidates[transform] = outcome.name, replace(formula, outcome=outcome)
    return candidates


def _trial(
    model: Model, sample: Sample, fit: Fit, checks: dict[str, Check], *, kind: str, name: str, formula: Formula
) -> Remedy:
    alpha = model.alpha
    errors = model.errors
    changed = build_model(
        formula,
        sample,
        alpha,
        errors.kind,
        corrects_few_clusters=errors.corrects_few_clusters,
        estimator=model.estimator,
    )
    new_fit = fit_terms(changed, formula.terms)
    tests = assumptions(Residuals(changed), sample)
    new_checks = assumption_checks(tests, new_fit, alpha, errors.kind)
    outcomes = {check: new_checks[check].status for check in _failing(checks)}
    return Remedy(
        kind=kind,
        term=name,
        r2=new_fit.r2,
        reset=tests.robust_reset,
        breusch_pagan=tests.breusch_pagan,
        skewness=tests.skewness,
        cures=[check for check, status in outcomes.items() if status in (Status.PASSED, Status.INCONCLUSIVE)],
        eases=[check for check, status in outcomes.items() if status == Status.MINOR],
        still_failing=_failing(new_checks),
        changed_decisions=[
            term for term in fit.terms if _decision(fit, term, alpha) != _decision(new_fit, term, alpha)
        ],
        formula=formula,
        tests=tests,
        checks=new_checks,
    )


def _decision(fit: Fit, term: str, alpha: float) -> int:
    """Zero if it is not significant, and otherwise its sign, where it has one."""
    if not is_significant(fit.terms[term].p, alpha):
        return 0
    names = fit.coefficients_of(term)
    is_negative = len(names) == 1 and fit.coefficients[names[0]].b < 0
    return -1 if is_negative else 1
