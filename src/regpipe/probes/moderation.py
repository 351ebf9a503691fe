"""Simple slopes, conditional products and Johnson-Neyman bounds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from regpipe.inference.records import Estimate, Test, inline
from regpipe.models.coding import transformed, untransformed
from regpipe.numerics import distributions, moments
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
    values, weights = transformed(part, contrasts.sample.numbers(part.variable)), contrasts.sample.design.weights
    center, sd = moments.mean(values, weights), moments.spread(values, weights)
    return [float(np.nan_to_num(untransformed(part, center + step * sd))) for step in (-1, 0, 1)]


def _settings(contrasts: Contrasts, term: Term) -> Iterator[dict[str, float | str]]:
    moderators = term.parts[:0:-1]
    for values in product(*(_probe_points(contrasts, part) for part in moderators)):
        yield dict(zip((part.variable for part in term.parts[1:]), values[::-1], strict=True))


def _effects(contrasts: Contrasts, focal: Part, setting: Setting) -> dict[str | None, np.ndarray]:
    factor = contrasts.coding.factors.get(focal.variable)
    if factor is None:
        return {None: contrasts.slope(focal, setting)}
    reference = contrasts.row({**setting, focal.variable: factor.reference})
    return {level: contrasts.row({**setting, focal.variable: level}) - reference for level in factor.coded_levels}


def simple_slopes(contrasts: Contrasts, term: Term) -> list[SimpleSlope]:
    return [
        SimpleSlope(at[0] if len(at := list(setting.values())) == 1 else at, level, contrasts.inference.estimate(row))
        for setting in _settings(contrasts, term)
        for level, row in _effects(contrasts, term.parts[0], setting).items()
    ]


def _products(contrasts: Contrasts, term: Term, at: float | str) -> dict[str | None, np.ndarray]:
    """How the first part's slope changes with the second part, where the third is `at`."""
    focal, moderator, third = term.parts

    def effects(value: float | str) -> dict[str | None, np.ndarray]:
        return _effects(contrasts, focal, {moderator.variable: value, third.variable: at})

    if factor := contrasts.coding.factors.get(moderator.variable):
        base = effects(factor.reference)
        return {
            ", ".join(filter(None, [level, other])): row - base[level]
            for other in factor.coded_levels
            for level, row in effects(other).items()
        }
    low, _, high = _probe_points(contrasts, moderator)
    distance, base = np.ptp(transformed(moderator, np.array([low, high], float))), effects(low)
    return {level: (row - base[level]) / distance for level, row in effects(high).items()}


def conditional_products(contrasts: Contrasts, term: Term) -> list[SimpleSlope]:
    """Of a three-way product, as PROCESS model 3 gives them."""
    return [
        SimpleSlope(at, level, contrasts.inference.estimate(row))
        for at in _probe_points(contrasts, term.parts[2])
        for level, row in _products(contrasts, term, at).items()
    ]


def conditional_tests(contrasts: Contrasts, term: Term) -> list[ConditionalTest]:
    return [
        ConditionalTest(at, contrasts.inference.wald(np.array(list(_products(contrasts, term, at).values()))))
        for at in _probe_points(contrasts, term.parts[2])
    ]


def differences_test(contrasts: Contrasts, term: Term) -> Test:
    """That the simple slopes of a two-way product are equal, or the conditional products of a three-way one.

    It is the product's own test, unless a higher term makes that hold at one point only.
    """
    inference, last = contrasts.inference, term.parts[-1]
    if not contrasts.model.formula.is_conditional(term):
        return inference.joint(contrasts.coding.positions([term]))
    if len(term.parts) == 2:
        listed = [_effects(contrasts, term.parts[0], {last.variable: at}) for at in _probe_points(contrasts, last)]
    else:
        listed = [_products(contrasts, term, at) for at in _probe_points(contrasts, last)]
    rows = np.array([later[level] - row for later in listed[1:] for level, row in listed[0].items()])
    return inference.wald(_independent(rows, contrasts.model.system.full.root))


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
    b = contrasts.inference.b
    return InteractionPlot(
        x,
        [
            (list(setting.values()), [float(contrasts.row({**setting, focal: value}) @ b) for value in x])
            for setting in _settings(contrasts, term)
        ],
    )


def johnson_neyman(contrasts: Contrasts, term: Term) -> JohnsonNeyman | None:
    """Where one slope is a straight-line function of one numeric moderator."""
    focal, moderator, *others = term.parts
    inference, terms = contrasts.inference, contrasts.model.formula.terms
    is_curved = any(other.powers[focal] and other.powers[moderator] > 1 for other in terms)
    if others or is_curved or moderator.variable in contrasts.coding.factors:
        return None
    low, high = contrasts.span(moderator.variable)
    at_low, at_high = (list(_effects(contrasts, focal, {moderator.variable: end}).values()) for end in (low, high))
    if len(at_low) > 1 or (change := inference.estimate(at_high[0] - at_low[0])).reason or change.correction:
        return None
    if any(slope.estimate.rests_on_few_clusters for slope in simple_slopes(contrasts, term)):
        return None  # each slope then has df of its own, and no one critical value holds
    # The slope at a share u of the way from the lowest to the highest (transformed) value is line @ (1, u).
    line = np.array([at_low[0], at_high[0] - at_low[0]])
    b, root = line @ inference.b, line @ inference.root
    form = distributions.t_critical(inference.alpha, inference.df) ** 2 * root @ root.T - np.outer(b, b)
    roots = np.roots([form[1, 1], 2 * form[0, 1], form[0, 0]])
    shares = np.sort(roots[np.isreal(roots)].real).tolist()
    start, end = transformed(moderator, np.array([low, high])).tolist()
    raw = {u: bound for u in shares if not np.isnan(bound := untransformed(moderator, start + u * (end - start)))}
    edges = {0.0: low} | {u: bound for u, bound in raw.items() if 0 < u < 1} | {1.0: high}
    values, regions = contrasts.sample.numbers(moderator.variable), []
    for left, right in zip(edges, list(edges)[1:], strict=False):
        middle = np.array([1, (left + right) / 2])
        share = moments.mean(
            ((values >= edges[left]) & (values <= edges[right])) * 1.0, contrasts.sample.design.weights
        )
        regions.append(Region(edges[left], edges[right], bool(middle @ form @ middle < 0), bool(middle @ b > 0), share))
    return JohnsonNeyman(list(raw.values()), [0 < u < 1 for u in raw], regions)
