"""The score stage: scale scores, then listwise deletion."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.records import Accounts, Item, Measure, ScaleKey
from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.design import Design
from regpipe.data.sample.variables import Answers, Categorical, Numeric

# Up to this many cases, frequency weights become repeated rows, so that even the random draws are theirs.
MOST_REPEATED = 20_000


@dataclass(frozen=True)
class Scored:
    eligible: Sample  # every row that no rule excludes, gaps and all
    gaps: dict[str, np.ndarray]  # the eligible rows that lack each variable
    analysed: np.ndarray  # positions among the eligible rows, perhaps repeated under frequency weights
    sample: Sample
    accounts: Accounts
    measures: dict[str, Measure]


def keyed(item: Item, answers: Answers) -> Answers:
    return replace(answers, numbers=sum(item.range) - answers.numbers) if item.reversed else answers


def answered(cleaned: Cleaned, key: ScaleKey) -> np.ndarray:
    count = np.zeros(len(cleaned.cases), np.int16)
    for answers in (cleaned.items[item] for item in key.items):
        count += (~np.isnan(answers.numbers)).take(answers.codes)
    return count


def scale_scores(cleaned: Cleaned, key: ScaleKey) -> np.ndarray:
    """A sum with gaps is the mean of the answered items times the number of items."""
    total, count = np.zeros(len(cleaned.cases)), answered(cleaned, key)
    for answers in (keyed(item, cleaned.items[item]) for item in key.items):
        total += np.nan_to_num(answers.numbers).take(answers.codes)
    total *= key.multiply * (len(key.items) if key.score == "sum" else 1)
    return np.divide(total, count, out=np.full(len(total), np.nan), where=count >= key.min_items)


def score(cleaned: Cleaned) -> Scored:
    recipe = cleaned.recipe
    variables = {
        name: Numeric(scale_scores(cleaned, recipe.scales[name])) if name in recipe.scales else cleaned.variables[name]
        for name in recipe.variables
    }
    gaps = {name: variable.missing for name, variable in variables.items()}
    if recipe.weight and cleaned.weights is not None:
        gaps[recipe.weight] = np.isnan(cleaned.weights)
    if recipe.cluster and cleaned.clusters is not None:
        gaps[recipe.cluster] = cleaned.clusters < 0
    complete = analysed = np.flatnonzero(~np.any(list(gaps.values()), axis=0))
    design = Design(cleaned.weight_kind, cleaned.weights, cleaned.clusters, cleaned.order)
    eligible = Sample(cleaned.cases, variables, design)
    if cleaned.weight_kind == "frequency" and cleaned.weights is not None:
        counts = np.nan_to_num(cleaned.weights).astype(np.int64)
        is_counted = (cleaned.counted_cases or 0) > MOST_REPEATED and cleaned.reading.is_guarded
        analysed = complete if is_counted else np.repeat(complete, counts[complete])
        sample = replace(eligible, design=replace(design, weights=counts if is_counted else None)).take(analysed)
    else:  # clusters are always renumbered
        sample = eligible if len(complete) == len(eligible) and not recipe.cluster else eligible.take(analysed)
    sample = sample.without_empty_levels()
    accounts = Accounts(
        read=cleaned.read,
        excluded=cleaned.read - len(eligible),
        incomplete=len(eligible) - len(complete),
        analysed=len(complete),
        exclusions=tuple(cleaned.exclusions),
        cases=sample.size,
        repeated_ids=tuple(sorted(cleaned.cases.repeated)[:20]),
        people=sample.people,
        clusters=sample.design.cluster_count or None,
    )
    measures = dict(cleaned.measures)
    for name, before in variables.items():
        if isinstance(before, Categorical) and (after := sample.categorical(name)) and after.levels:
            measures[name] = _with_levels(measures[name], before, after)
    return Scored(eligible, gaps, analysed, sample, accounts, measures)


def _with_levels(measure: Measure, before: Categorical, after: Categorical) -> Measure:
    return replace(
        measure,
        levels=after.levels,
        reference=after.reference,
        coding=after.coding,
        empty_levels=tuple(level for level in before.levels if level not in after.levels),
        lost_reference=before.reference if before.reference != after.reference else None,
    )
