"""The describe stage: who was analysed, on which measures, and how those are distributed."""

import zlib
from dataclasses import dataclass
from math import ceil

import numpy as np

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.records import Accounts, Changes, Measure, Reading, Recipe
from regpipe.data.sample.score import Scored, answered, keyed
from regpipe.describing import descriptives as describing
from regpipe.describing.correlations import Correlation, correlations
from regpipe.describing.descriptives import Descriptive, Frequency, ScatterMatrix
from regpipe.describing.missing import Missingness, Recovery, missingness
from regpipe.describing.reliability import Reliability, reliability
from regpipe.diagnostics.normality import Mardia, mardia
from regpipe.inference.records import Reason, Unavailable
from regpipe.models.model import Model

FIRST_ROWS = 5
_LENIENT_SHARE = 0.75  # of a scale's items, for the estimate of what min_items would recover


@dataclass(frozen=True)
class Description:
    recipe: Recipe
    reading: Reading
    accounts: Accounts
    sample_key: int  # equal for models that analyse the same cases with the same weights
    measures: dict[str, Measure]
    changes: dict[str, Changes]
    scales: dict[str, Reliability]
    descriptives: dict[str, Descriptive]
    frequencies: dict[str, dict[str, Frequency]]
    correlations: dict[str, dict[str, Correlation]]
    missing: Missingness
    mardia: Mardia | Unavailable
    weights: Descriptive | None
    weighting_effect: float  # Kish's, of sampling weights
    first_rows: list[tuple[str, dict[str, float | str]]]
    matrix: ScatterMatrix | None


def run(cleaned: Cleaned, scored: Scored, model: Model, *, plots: bool) -> Description:
    sample, weights = scored.sample, scored.sample.design.weights
    factors = {name: factor for name in sample.variables if (factor := sample.categorical(name))}
    numeric = [name for name in sample.variables if name not in factors]
    pairs, is_weighted = correlations(sample, numeric, model), weights is not None and sample.design.counts is None
    simple = not is_weighted and sample.design.clusters is None
    scales = {}
    for name, key in cleaned.recipe.scales.items():
        items = {item.name: keyed(item, cleaned.items[item]).take(scored.analysed).values for item in key.items}
        scales[name] = reliability(items, weights, model.alpha, simple_sample=simple)
    multivariate: Mardia | Unavailable = Unavailable(Reason.COMPLEX_DESIGN)
    return Description(
        recipe=cleaned.recipe,
        reading=cleaned.reading,
        accounts=scored.accounts,
        sample_key=zlib.crc32(sample.cases.rows.data, 0 if weights is None else zlib.crc32(weights.data)),
        measures=scored.measures,
        changes=cleaned.changes,
        scales=scales,
        descriptives={name: describing.describe(sample.numbers(name), weights) for name in numeric},
        frequencies={name: describing.frequencies(factor, weights) for name, factor in factors.items()},
        correlations=pairs,
        missing=missingness(scored.eligible, scored.gaps, _recovery(cleaned, scored)),
        mardia=mardia([sample.numbers(name) for name in numeric], sample.design.counts) if simple else multivariate,
        weights=describing.describe(weights, None) if weights is not None and is_weighted else None,
        weighting_effect=_weighting_effect(weights) if model.system.is_sampled and weights is not None else 1,
        first_rows=_first_rows(scored),
        matrix=describing.scatter_matrix(sample, numeric, pairs[numeric[0]]) if plots and numeric[1:] else None,
    )


def _weighting_effect(weights: np.ndarray) -> float:
    return float(np.mean(np.square(weights / weights.mean())))


def _recovery(cleaned: Cleaned, scored: Scored) -> Recovery | None:
    gaps, proposed = dict(scored.gaps), dict[str, int]()
    for name, key in cleaned.recipe.scales.items():
        least = min(ceil(_LENIENT_SHARE * len(key.items)), max(2, len(key.items) - 1))
        if least < key.min_items and gaps[name].any():
            gaps[name] = answered(cleaned, key) < least
            proposed |= {name: least} if gaps[name].sum() < scored.gaps[name].sum() else {}
    rows = scored.accounts.incomplete - int(np.any(list(gaps.values()), axis=0).sum())
    return Recovery(proposed, rows) if rows else None


def _first_rows(scored: Scored) -> list[tuple[str, dict[str, float | str]]]:
    positions = [0]
    while len(positions) < FIRST_ROWS and scored.analysed[positions[-1]] < scored.analysed[-1]:
        positions.append(int(np.searchsorted(scored.analysed, scored.analysed[positions[-1]], "right")))
    return [(scored.sample.cases.name(case), scored.sample.values_of(case)) for case in positions]
