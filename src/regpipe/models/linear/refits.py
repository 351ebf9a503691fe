"""A model's tests again: with sturdier standard errors, and without some cases."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from regpipe.inference.estimates import Inference, infer
from regpipe.inference.records import Estimate, Reason, Test, Unavailable, inline
from regpipe.models.linear.least_squares import LeastSquares
from regpipe.models.linear.resampling import cluster_jackknife
from regpipe.models.model import Model


@dataclass(frozen=True)
class JointTests:
    overall: Test
    terms: dict[str, Test]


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


def sturdy_inference(system: LeastSquares, alpha: float) -> Inference | None:
    """By HC3, or where errors are clustered by its clustered form. None if one cluster determines a coefficient."""
    if system.errors != "cluster":
        return infer(system, system.full, alpha, "hc3")
    root = cluster_jackknife(system)
    return None if root is None else replace(infer(system, system.full, alpha), root=root, is_jackknife=True)


def retested(model: Model, inference: Inference, r2: float) -> Refit:
    overall = inference.joint(np.arange(int(model.formula.intercept), model.system.size))
    terms = {term.name: inference.joint(model.coding.positions([term])) for term in model.formula.terms}
    coefficients = {name: inference.coefficient(i) for i, name in enumerate(model.coding.names)}
    return Refit(r2, coefficients, JointTests(overall, terms))


def with_sturdy_errors(model: Model) -> Refit | Unavailable:
    if (inference := sturdy_inference(model.system, model.alpha)) is None:
        return Unavailable(Reason.LOSES_A_LEVEL)
    return retested(model, inference, 1 - model.system.full.sse / model.total_ss)


def without_cases(model: Model, removed: list[int]) -> Refit | Unavailable:
    if model.system.n - len(removed) <= model.system.size:
        return Unavailable(Reason.TOO_FEW_CASES)
    rest = model.system.without(removed)
    if rest is None or not (total := rest.solve(np.arange(int(model.formula.intercept))).sse):
        return Unavailable(Reason.LOSES_A_LEVEL)
    return retested(model, infer(rest, rest.full, model.alpha), 1 - rest.full.sse / total)
