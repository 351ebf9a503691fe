"""Simple slopes, conditional products and Johnson-Neyman bounds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from regpipe.inference.records import Estimate, Test, inline
from regpipe.models.coding import transformed, untransformed
from regpipe.numerics import moments
from regpipe.probes.contrasts import Contrasts, Setting
from regpipe.study.terms import Part, Term


@dataclass(frozen=True)
class SimpleSlope:
    at: float | str | list[float | str]  # a list for the two moderators of a three-way product
    level: str | None  # of a categorical predictor, whose "slope" is this level's difference from the reference
    estimate: Estimate = inline()


@dataclass(frozen=True)
class ConditionalTest:
    """Of the two-way product, at one value of the third variable."""

    at: float | str
    test: Test = inline()


@dataclass(frozen=True)
class Region:
    """A stretch of the moderator's observed range."""

    low: float
    high: float
    significant: bool
    positive: bool
    share: float  # of the cases


@dataclass(frozen=True)
class JohnsonNeyman:
    bounds: list[float]
    observed: list[bool]  # whether each bound lies within the data
    regions: list[Region]


@dataclass(frozen=True)
class InteractionPlot:
    x: list[float] | list[str]
    lines: list[tuple[list[float | str], list[float]]]  # the moderators' values, and the fitted outcome along x


def moderated_terms(contrasts: Contrasts) -> list[Term]:
    """Products of two or three different variables, each to the first power."""
    return [
        term
        for term in contrasts.model.formula.terms
        if len(term.parts) in (2, 3)
        and len({part.variable for part in term.parts}) == len(term.parts)
        and all(contrasts.has_one_form(part.variable) for part in term.parts)
    ]


def _probe_points(contrasts: Contrasts, part: Part) -> list[float | str]:
    if factor := contrasts.coding.factors.get(part.variable):
        return list(factor.levels)
    values = transformed(part, contrasts.sample.numbers(part.variable))
    center = moments.mean(values, contrasts.sample.design.weights)
    sd = moments.spread(values, contrasts.sample.design.weights)
    return [float(np.nan_to_num(untransformed(part, center + step * sd))) for step in (-1, 0, 1)]


def _settings(contrasts: Contrasts, term: Term) -> Iterator[dict[str, float | str]]:
    """Every combination of the moderators' probe points. The first moderator varies fastest."""
    moderators = term.parts[1:]
    names = [part.variable for part in moderators]
    points = [_probe_points(contrasts, part) for part in moderators]
    for values in product(*reversed(points)):
        yield dict(zip(names, reversed(values), strict=True))


def _effects(contrasts: Contrasts, focal: Part, setting: Setting) -> dict[str | None, np.ndarray]:
    factor = contrasts.coding.factors.get(focal.variable)
    if factor is None:
        return {None: contrasts.slope(focal, setting)}
    reference = contrasts.row({**setting, focal.variable: factor.reference})
    return {level: contrasts.row({**setting, focal.variable: level}) - reference for level in factor.coded_levels}


def simple_slopes(contrasts: Contrasts, term: Term) -> list[SimpleSlope]:
    slopes = []
    for setting in _settings(contrasts, term):
        values = list(setting.values())
        at = values[0] if len(values) == 1 else values
        for level, row in _effects(contrasts, term.parts[0], setting).items():
            slopes.append(SimpleSlope(at, level, contrasts.estimate(row)))
    return slopes


def _products(contrasts: Contrasts, term: Term, at: float | str) -> dict[str | None, np.ndarray]:
    """How the first part's slope changes with the second part, where the third is `at`."""
    focal, moderator, third = term.parts

    def effects(value: float | str) -> dict[str | None, np.ndarray]:
        return _effects(contrasts, focal, {moderator.variable: value, third.variable: at})

    if factor := contrasts.coding.factors.get(moderator.variable):
        base = effects(factor.reference)
        changes: dict[str | None, np.ndarray] = {}
        for moderator_level in factor.coded_levels:
            for level, row in effects(moderator_level).items():
                name = f"{level}, {moderator_level}" if level else moderator_level
                changes[name] = row - base[level]
        return changes
    low, _, high = _probe_points(contrasts, moderator)
    distance = np.ptp(transformed(moderator, np.array([low, high], float)))
    base = effects(low)
    return {level: (row - base[level]) / distance for level, row in effects(high).items()}


def conditional_products(contrasts: Contrasts, term: Term) -> list[SimpleSlope]:
    """Of a three-way product, as PROCESS model 3 gives them."""
    return [
        SimpleSlope(at, level, contrasts.estimate(row))
        for at in _probe_points(contrasts, term.parts[2])
        for level, row in _products(contrasts, term, at).items()
    ]


def conditional_tests(contrasts: Contrasts, term: Term) -> list[ConditionalTest]:
    return [
        ConditionalTest(at, contrasts.estimates.wald(np.array(list(_products(contrasts, term, at).values()))))
        for at in _probe_points(contrasts, term.parts[2])
    ]


def differences_test(contrasts: Contrasts, term: Term) -> Test:
    """That the simple slopes of a two-way product are equal, or the conditional products of a three-way one.

    It is the product's own test, unless a higher term makes that hold at one point only.
    """
    if not contrasts.model.formula.is_conditional(term):
        return contrasts.estimates.joint(contrasts.coding.positions([term]))
    last = term.parts[-1]
    points = _probe_points(contrasts, last)
    if len(term.parts) == 2:
        first, *others = [_effects(contrasts, term.parts[0], {last.variable: at}) for at in points]
    else:
        first, *others = [_products(contrasts, term, at) for at in points]
    rows = np.array([other[level] - row for other in others for level, row in first.items()])
    return contrasts.estimates.wald(_independent(rows, contrasts.model.fitted.unit_root()))


def _independent(rows: np.ndarray, root: np.ndarray) -> np.ndarray:
    """Contrasts that say the same as these, with none that follows from the others."""
    mixes, sizes, _ = np.linalg.svd(rows @ root, full_matrices=False)
    return mixes[:, sizes > 1e-8 * sizes[0]].T @ rows


def is_reportable(contrasts: Contrasts, term: Term, probed: list[Term]) -> bool:
    """Not a product without its lower terms, nor a two-way product that a three-way one breaks down further."""
    formula = contrasts.model.formula
    is_broken_down = any(term.is_within(other) and not formula.lacking(other) for other in probed)
    return not formula.lacking(term) and not is_broken_down


def interaction_plot(contrasts: Contrasts, term: Term) -> InteractionPlot:
    focal = term.parts[0].variable
    factor = contrasts.coding.factors.get(focal)
    x = list(factor.levels) if factor else np.linspace(*contrasts.span(focal), 25).tolist()
    lines = []
    for setting in _settings(contrasts, term):
        fitted = [contrasts.fitted({**setting, focal: value}) for value in x]
        lines.append((list(setting.values()), fitted))
    return InteractionPlot(x, lines)


def johnson_neyman(contrasts: Contrasts, term: Term) -> JohnsonNeyman | None:
    """Where one slope is a straight-line function of one numeric moderator."""
    line = _line_of_slopes(contrasts, term)
    if line is None:
        return None
    estimates = contrasts.estimates
    b = line @ estimates.b
    root = line @ estimates.covariance.root
    critical = estimates.reference.critical(contrasts.model.alpha, estimates.df)
    # As a quadratic in (1, u), this is negative where the slope passes its critical value.
    form = critical**2 * root @ root.T - np.outer(b, b)
    roots = np.roots([form[1, 1], 2 * form[0, 1], form[0, 0]])
    moderator = term.parts[1]
    low, high = contrasts.span(moderator.variable)
    start, end = transformed(moderator, np.array([low, high])).tolist()
    bounds = {}  # in raw units, by u
    for u in np.sort(roots[np.isreal(roots)].real).tolist():
        bound = untransformed(moderator, start + u * (end - start))
        if not np.isnan(bound):
            bounds[u] = bound
    edges = {0.0: low} | {u: bound for u, bound in bounds.items() if 0 < u < 1} | {1.0: high}
    values = contrasts.sample.numbers(moderator.variable)
    regions = []
    for left, right in pairwise(edges):
        middle = np.array([1, (left + right) / 2])
        is_inside = (values >= edges[left]) & (values <= edges[right])
        region = Region(
            low=edges[left],
            high=edges[right],
            significant=bool(middle @ form @ middle < 0),
            positive=bool(middle @ b > 0),
            share=moments.mean(is_inside.astype(float), contrasts.sample.design.weights),
        )
        regions.append(region)
    return JohnsonNeyman(bounds=list(bounds.values()), observed=[0 < u < 1 for u in bounds], regions=regions)


def _line_of_slopes(contrasts: Contrasts, term: Term) -> np.ndarray | None:
    """Two contrasts. Times (1, u), they give the slope at a share u of the moderator's (transformed) range."""
    focal, moderator, *others = term.parts
    is_curved = any(other.powers[focal] and other.powers[moderator] > 1 for other in contrasts.model.formula.terms)
    if others or is_curved or moderator.variable in contrasts.coding.factors:
        return None
    low, high = contrasts.span(moderator.variable)
    at_low, *further_levels = _effects(contrasts, focal, {moderator.variable: low}).values()
    if further_levels:
        return None
    (at_high,) = _effects(contrasts, focal, {moderator.variable: high}).values()
    change = contrasts.estimate(at_high - at_low)
    if change.reason or change.correction:
        return None
    if any(slope.estimate.rests_on_few_clusters for slope in simple_slopes(contrasts, term)):
        return None  # each slope then has df of its own, and no one critical value holds
    return np.array([at_low, at_high - at_low])
