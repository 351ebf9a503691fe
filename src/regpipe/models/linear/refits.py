"""A model's tests again: with sturdier standard errors, and without some cases."""

from dataclasses import dataclass
from math import inf

import numpy as np

from regpipe.inference.estimates import Estimates
from regpipe.inference.records import Estimate, Reason, Test, Unavailable, inline
from regpipe.models.linear.equation import Equation
from regpipe.models.linear.standard_errors import estimates_of, sturdy_estimates
from regpipe.models.wald import JointTests, joint_tests


@dataclass(frozen=True)
class Refit:
    r2: float
    coefficients: dict[str, Estimate]
    tests: JointTests = inline()

    @property
    def overall(self) -> Test:
        return self.tests.overall

    @property
    def f2(self) -> float:
        return self.r2 / (1 - self.r2) if self.r2 < 1 else inf


def with_sturdy_errors(equation: Equation, alpha: float) -> Refit | Unavailable:
    estimates = sturdy_estimates(equation.system)
    if estimates is None:
        return Unavailable(Reason.LOSES_A_LEVEL)
    return _retested(equation, estimates, alpha, r2=1 - equation.system.full.sse / equation.total_ss)


def without_cases(equation: Equation, removed: list[int], alpha: float) -> Refit | Unavailable:
    system = equation.system
    if system.n - len(removed) <= system.size:
        return Unavailable(Reason.TOO_FEW_CASES)
    rest = system.without(removed)
    if rest is None:
        return Unavailable(Reason.LOSES_A_LEVEL)
    total = rest.solve(np.arange(int(equation.formula.intercept))).sse
    if not total:
        return Unavailable(Reason.LOSES_A_LEVEL)
    return _retested(equation, estimates_of(rest, rest.full), alpha, r2=1 - rest.full.sse / total)


def _retested(equation: Equation, estimates: Estimates, alpha: float, *, r2: float) -> Refit:
    return Refit(r2, estimates.coefficients(alpha), joint_tests(equation.coding, estimates))
