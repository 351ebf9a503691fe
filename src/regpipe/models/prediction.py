"""Predictions for new cases, with their intervals and a flag for extrapolation."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Categorical, Variable
from regpipe.errors import Problems, refusal
from regpipe.models.capabilities import PredictsCases
from regpipe.models.coding import check_domain
from regpipe.models.model import Model
from regpipe.names import listing, matches, quote
from regpipe.numerics.matrices import squared_lengths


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
    problems = Problems()
    variables: dict[str, Variable] = {}
    for part in model.formula.parts:
        variable = new.variables[part.variable]
        with problems.gather():
            check_domain(part, variable, new.cases)
        if isinstance(variable, Categorical):
            known = model.coding.factors[part.variable].levels
            with problems.gather():
                variable = _on_known_levels(part.variable, variable, known, new.cases)
        variables[part.variable] = variable
    problems.raise_any()
    return model.coding.matrix(variables)


def _on_known_levels(name: str, variable: Categorical, known: tuple[str, ...], cases: Cases) -> Categorical:
    spelled = tuple(next(iter(matches(level, known)), level) for level in variable.levels)
    moved = replace(variable, levels=spelled).on_levels(known)
    if moved.missing.any():
        case = int(moved.missing.argmax())
        raise refusal(
            f"{quote(name)} is {quote(spelled[variable.codes[case]])} in {cases.mention(case)} of "
            f"the new cases, but the model knows only {listing([quote(level) for level in known])}."
        )
    return moved


def predict(model: Model, sample: Sample, new: Sample) -> Predicted:
    """Under precision weights, the prediction interval is for a case of average weight."""
    fitted = model.fitted
    assert isinstance(fitted, PredictsCases)
    rows = design_for(model, new)
    band = model.estimates().band(rows, model.alpha)
    of_mean = band.margin()
    of_case = band.margin(fitted.error_variance())
    numeric = [name for name in model.formula.predictors if name not in model.coding.factors]
    leverage = squared_lengths(rows @ fitted.unit_root())
    return Predicted(
        fit=band.fit,
        ci_low=band.fit - of_mean,
        ci_high=band.fit + of_mean,
        pi_low=band.fit - of_case,
        pi_high=band.fit + of_case,
        outside_range={name: _is_outside(new.numbers(name), sample.numbers(name)) for name in numeric},
        high_leverage=leverage > fitted.largest_leverage() * (1 + 1e-9),
    )


def _is_outside(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return (values < seen.min()) | (values > seen.max())
