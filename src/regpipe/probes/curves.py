"""Fitted curves with their turning points, and the fitted plane of two predictors."""

from dataclasses import dataclass

import numpy as np

from regpipe.inference.records import hidden
from regpipe.models.coding import transformed, untransformed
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
    """Of each variable that is transformed, or raised to a power."""
    bent = []
    for term in contrasts.model.formula.terms:
        bent += [part.variable for part, power in term.powers.items() if power > 1 or part.transform]
    return {name: _curve(contrasts, name) for name in dict.fromkeys(bent)}


def _curve(contrasts: Contrasts, name: str) -> Curve:
    model = contrasts.model
    low, high = contrasts.span(name)
    x = np.linspace(low, high, 60)
    rows = np.array([contrasts.row({name: at}) for at in x.tolist()])
    band = contrasts.estimates.band(rows, model.alpha)
    has_band = bool((band.margin() > 0).all())
    margin = band.margin() if has_band else 0
    values = contrasts.sample.numbers(name)
    adjusted = np.interp(values, x, band.fit) + model.fitted.residuals()
    return Curve(
        turning_points=_turning_points(contrasts, name),
        has_band=has_band,
        x=x,
        band=np.array([band.fit, band.fit - margin, band.fit + margin]),
        cases=cloud(Axis(values), Axis(adjusted), model.design.counts),
    )


def _turning_points(contrasts: Contrasts, name: str) -> list[TurningPoint]:
    if not contrasts.has_one_form(name):
        return []
    part = next(part for part in contrasts.model.formula.parts if part.variable == name)
    polynomial = (contrasts.by_degree({}, part) @ contrasts.estimates.b)[::-1]
    roots = np.roots(np.polyder(polynomial))
    low, high = contrasts.span(name)
    points = []
    for root in np.sort(roots[np.isreal(roots)].real).tolist():
        at = untransformed(part, root + contrasts.coding.centers.get(part, 0))
        if np.isnan(at):
            continue
        fitted = float(np.polyval(polynomial, root))
        is_maximum = bool(np.polyval(np.polyder(polynomial, 2), root) < 0)
        points.append(TurningPoint(at, fitted, maximum=is_maximum, observed=low <= at <= high))
    return points


def plane(contrasts: Contrasts) -> Plane | None:
    model = contrasts.model
    if len(model.formula.predictors) != 2 or model.coding.factors:
        return None
    x_name, z_name = model.formula.predictors
    xs = np.linspace(*contrasts.span(x_name), 9).tolist()
    zs = np.linspace(*contrasts.span(z_name), 9).tolist()
    grid = np.array([[(x, z, contrasts.fitted({x_name: x, z_name: z})) for x in xs] for z in zs])
    sample = contrasts.sample
    outcome = transformed(model.formula.outcome, sample.numbers(model.formula.outcome.variable))
    cases = np.array([sample.numbers(x_name), sample.numbers(z_name), outcome])
    if model.cases > MOST_POINTS:
        cases = _means_of_cells(cases, model.design.counts)
    return Plane((x_name, z_name), grid.transpose(2, 0, 1), cases)


def _means_of_cells(coordinates: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
    """Of the cases in each occupied cell of a grid. A cell is three of an axis's bins wide, which makes 22."""
    cells = sum((Axis(values).bins.astype(int) // 3) * 22**axis for axis, values in enumerate(coordinates))
    if counts is None:
        counts = np.ones(coordinates.shape[1])
    mass = np.bincount(cells, counts)
    occupied = mass > 0
    return np.array([np.bincount(cells, values * counts)[occupied] for values in coordinates]) / mass[occupied]
