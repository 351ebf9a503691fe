"""The describe stage: who was analysed, on which measures, and how those are distributed."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.scale_scores import answered, keyed
from regpipe.data.labels import with_labels
from regpipe.data.records import Accounts, Changes, Computation, Measure, Reading, Recipe
from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.design import Design
from regpipe.data.sample.score import Scored
from regpipe.describing import descriptives as describing
from regpipe.describing.correlations import Correlation, correlations
from regpipe.describing.descriptives import Descriptive, Frequency, ScatterMatrix
from regpipe.describing.missing import Missingness, Recovery, missingness
from regpipe.describing.reliability import Reliability, reliability
from regpipe.diagnostics.normality import Mardia, mardia
from regpipe.inference.records import Unavailable
from regpipe.models.model import Model
from regpipe.study.features import Feature
from regpipe.study.schema import VariableSpec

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
    computations: dict[str, Computation]  # each after its inputs
    computed_for_rules: dict[str, Computation]  # and for nothing else
    declared_levels: dict[str, dict[str, str]]  # the label of each code, for what the study calls categorical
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

    def labelled(self, labels: Mapping[str, str]) -> "Description":
        return replace(self, measures=with_labels(self.measures, labels))


def run(
    cleaned: Cleaned, scored: Scored, model: Model, *, plots: bool, variables: dict[str, VariableSpec]
) -> Description:
    sample = scored.sample
    weights = sample.design.weights
    factors = {name: factor for name in sample.variables if (factor := sample.categorical(name))}
    numeric = [name for name in sample.variables if name not in factors]
    pairs = correlations(sample, numeric, model)
    no_missing_data_tests = model.support.obstacle(Feature.MISSING_DATA_TESTS)
    has_matrix = plots and len(numeric) > 1
    return Description(
        recipe=cleaned.recipe,
        reading=cleaned.reading,
        accounts=scored.accounts,
        sample_key=_sample_key(sample),
        measures=scored.measures,
        changes=cleaned.changes,
        computations=cleaned.computations,
        computed_for_rules=cleaned.computed_for_rules,
        declared_levels=_declared_levels(variables),
        scales=_reliabilities(cleaned, scored, model),
        descriptives={name: describing.describe(sample.numbers(name), weights) for name in numeric},
        frequencies={name: describing.frequencies(factor, weights) for name, factor in factors.items()},
        correlations=pairs,
        missing=missingness(scored.eligible, scored.gaps, _recovery(cleaned, scored), no_tests=no_missing_data_tests),
        mardia=_mardia(sample, numeric, model),
        weights=_described_weights(sample.design),
        weighting_effect=_weighting_effect(sample.design),
        first_rows=_first_rows(scored),
        matrix=describing.scatter_matrix(sample, numeric, pairs[numeric[0]]) if has_matrix else None,
    )


def _declared_levels(variables: dict[str, VariableSpec]) -> dict[str, dict[str, str]]:
    return {
        name: {code: label for code, label in (spec.levels or {}).items() if code != label}
        for name, spec in variables.items()
        if spec.is_categorical
    }


def _sample_key(sample: Sample) -> int:
    weights = sample.design.weights
    of_weights = 0 if weights is None else zlib.crc32(weights.data)
    return zlib.crc32(sample.cases.rows.data, of_weights)


def _reliabilities(cleaned: Cleaned, scored: Scored, model: Model) -> dict[str, Reliability]:
    no_interval = model.support.obstacle(Feature.RELIABILITY_INTERVAL)
    scales = {}
    for name, key in cleaned.recipe.scales.items():
        items = {item.name: keyed(item, cleaned.items[item]).take(scored.analysed).values for item in key.items}
        scales[name] = reliability(items, scored.sample.design.weights, model.alpha, no_interval=no_interval)
    return scales


def _mardia(sample: Sample, names: list[str], model: Model) -> Mardia | Unavailable:
    if reason := model.support.obstacle(Feature.MARDIA):
        return Unavailable(reason)
    return mardia([sample.numbers(name) for name in names], sample.design.counts)


def _described_weights(design: Design) -> Descriptive | None:
    if design.weights is None or design.counts is not None:
        return None
    return describing.describe(design.weights, None)


def _weighting_effect(design: Design) -> float:
    if design.weight_kind != "sampling" or design.weights is None:
        return 1
    return float(np.mean(np.square(design.weights / design.weights.mean())))


def _recovery(cleaned: Cleaned, scored: Scored) -> Recovery | None:
    """The rows that would come back if each scale could lack a few items."""
    gaps = dict(scored.gaps)
    proposed = {}
    for name, key in cleaned.recipe.scales.items():
        least = min(ceil(_LENIENT_SHARE * len(key.items)), max(2, len(key.items) - 1))
        if least < key.min_items and name in gaps and gaps[name].any():
            gaps[name] = answered(cleaned.items, key) < least
            if gaps[name].sum() < scored.gaps[name].sum():
                proposed[name] = least
    still_incomplete = int(np.any(list(gaps.values()), axis=0).sum())
    rows = scored.accounts.incomplete - still_incomplete
    return Recovery(proposed, rows) if rows else None


def _first_rows(scored: Scored) -> list[tuple[str, dict[str, float | str]]]:
    """A row that frequency weights repeat is shown once."""
    rows = scored.analysed
    positions = [0]
    while len(positions) < FIRST_ROWS and rows[positions[-1]] < rows[-1]:
        positions.append(int(np.searchsorted(rows, rows[positions[-1]], "right")))
    return [(scored.sample.cases.name(case), scored.sample.values_of(case)) for case in positions]
