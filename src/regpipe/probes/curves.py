"""Fitted curves with their turning points, and the fitted plane of two predictors."""

from dataclasses import dataclass

import numpy as np

from regpipe.inference.records import hidden
from regpipe.models.coding import untransformed
from regpipe.numerics import distributions
from regpipe.numerics.clouds import MOST_POINTS, Axis, Cloud, cloud
from regpipe.probes.contrasts import Contrasts


@dataclass(frozen=True)
class TurningPoint:
    at: float
    fitted: float
    maximum: bool
    observed: bool  # whether it lies within the data


@dataclass(frozen=True)
class Curve:
    turning_points: list[TurningPoint]
    has_band: bool = hidden()
    x: np.ndarray = hidden()
    band: np.ndarray = hidden()  # rows: fit, lower and upper bound
    cases: Cloud = hidden()  # adjusted for the other predictors


@dataclass(frozen=True)
class Plane:
    predictors: tuple[str, str]
    grid: np.ndarray  # x, z and the fitted outcome
    cases: np.ndarray  # x, z and the outcome; of a large sample, one point for each occupied cell


def curves(contrasts: Contrasts) -> dict[str, Curve]:
    formula = contrasts.model.formula
    bent = [part for term in formula.terms for part, power in term.powers.items() if power > 1 or part.transform]
    return {name: _curve(contrasts, name) for name in dict.fromkeys(part.variable for part in bent)}


def _curve(contrasts: Contrasts, name: str) -> Curve:
    system, values = contrasts.model.system, contrasts.sample.numbers(name)
    x = np.linspace(*contrasts.span(name), 60)
    rows, inference = np.array([contrasts.row({name: at}) for at in x.tolist()]), contrasts.inference
    variances, df = inference.variances(rows)
    margin = distributions.t_critical(inference.alpha, df) * np.sqrt(variances)
    band = rows @ inference.b + np.outer([0, -1, 1], margin if (margin > 0).all() else np.zeros(len(x)))
    adjusted = np.interp(values, x, band[0]) + system.unweighted(system.residuals(system.full))
    cases = cloud(Axis(values), Axis(adjusted), system.counts)
    return Curve(_turning_points(contrasts, name), bool((margin > 0).all()), x, band, cases)


def _turning_points(contrasts: Contrasts, name: str) -> list[TurningPoint]:
    if not contrasts.has_one_form(name):
        return []
    part = next(part for part in contrasts.model.formula.parts if part.variable == name)
    polynomial = (contrasts.by_degree({}, part) @ contrasts.inference.b)[::-1]
    roots, (low, high) = np.roots(np.polyder(polynomial)), contrasts.span(name)
    points = []
    for root in np.sort(roots[np.isreal(roots)].real).tolist():
        if not np.isnan(at := untransformed(part, root + contrasts.coding.centers.get(part, 0))):
            is_maximum = bool(np.polyval(np.polyder(polynomial, 2), root) < 0)
            points.append(TurningPoint(at, float(np.polyval(polynomial, root)), is_maximum, low <= at <= high))
    return points


def plane(contrasts: Contrasts) -> Plane | None:
    model, system = contrasts.model, contrasts.model.system
    if len(model.formula.predictors) != 2 or model.coding.factors:
        return None
    x, z = model.formula.predictors
    xs, zs = (np.linspace(*contrasts.span(name), 9).tolist() for name in (x, z))
    grid = np.array([[(a, c, contrasts.row({x: a, z: c}) @ system.full.b) for a in xs] for c in zs])
    cases = np.array([contrasts.sample.numbers(x), contrasts.sample.numbers(z), system.unweighted(system.data[:, -1])])
    if system.n > MOST_POINTS:
        cells = sum((Axis(row).bins.astype(int) // 3) * 22**i for i, row in enumerate(cases))
        each = np.ones(system.rows) if system.counts is None else system.counts
        counts = np.bincount(cells, each)
        cases = np.array([np.bincount(cells, row * each)[counts > 0] for row in cases]) / counts[counts > 0]
    return Plane((x, z), grid.transpose(2, 0, 1), cases)
