"""Predictions for new cases, with their intervals and a flag for extrapolation."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.variables import Categorical, Variable
from regpipe.errors import Problems
from regpipe.inference.estimates import infer
from regpipe.models.coding import check_domain
from regpipe.models.linear.least_squares import leverages
from regpipe.models.model import Model
from regpipe.names import listing, matches, quote
from regpipe.numerics import distributions


@dataclass(frozen=True)
class Predicted:
    """One entry for each new case, on the outcome's fitted scale."""

    fit: np.ndarray
    ci_low: np.ndarray
    ci_high: np.ndarray
    pi_low: np.ndarray
    pi_high: np.ndarray
    outside_range: dict[str, np.ndarray]  # by numeric predictor
    high_leverage: np.ndarray  # above that of every analysed case

    @property
    def extrapolated(self) -> np.ndarray:
        return np.any([self.high_leverage, *self.outside_range.values()], axis=0)


def design_for(model: Model, new: Sample) -> np.ndarray:
    """Refuses a level that the model has not seen, and a value that its transform cannot take."""
    problems, variables = Problems(), dict[str, Variable]()
    for part in model.formula.parts:
        variable = variables[part.variable] = new.variables[part.variable]
        with problems.gather():
            check_domain(part, variable, new.cases)
        if isinstance(variable, Categorical):
            known = model.coding.factors[part.variable].levels
            spelled = tuple(next(iter(matches(level, known)), level) for level in variable.levels)
            moved = variables[part.variable] = replace(variable, levels=spelled).on_levels(known)
            if moved.missing.any():
                case = int(moved.missing.argmax())
                problems.add(
                    f"{quote(part.variable)} is {quote(spelled[variable.codes[case]])} in {new.cases.mention(case)} of "
                    f"the new cases, but the model knows only {listing([quote(level) for level in known])}."
                )
    problems.raise_any()
    return model.coding.matrix(variables)


def predict(model: Model, sample: Sample, new: Sample) -> Predicted:
    """Under precision weights, the prediction interval is for a case of average weight."""
    system, full, x = model.system, model.system.full, design_for(model, new)
    inference = infer(system, full, model.alpha)
    fit, (variance, df) = x @ full.b, inference.variances(x)
    error = full.sse / (system.n - system.size) / system.typical_weight
    critical = distributions.t_critical(model.alpha, df)
    of_mean, of_case = critical * np.sqrt(variance), critical * np.sqrt(variance + error)
    seen = leverages(system.basis(full)) / (1 if system.weights is None else system.weights)
    outside = {
        name: (new.numbers(name) < sample.numbers(name).min()) | (new.numbers(name) > sample.numbers(name).max())
        for name in model.formula.predictors
        if name not in model.coding.factors
    }
    remote = leverages(x @ full.root) > seen.max() * (1 + 1e-9)
    return Predicted(fit, fit - of_mean, fit + of_mean, fit - of_case, fit + of_case, outside, remote)
