"""The score stage: scale scores, then listwise deletion."""

from dataclasses import dataclass, replace

import numpy as np

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.scale_scores import scale_scores
from regpipe.data.records import Accounts, Measure
from regpipe.data.roles import with_roles
from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.variables import Categorical, Numeric, Variable

# Up to this many cases, frequency weights become repeated rows, so that even the random draws are theirs.
MOST_REPEATED = 20_000
_MOST_IDS_LISTED = 20


@dataclass(frozen=True)
class Scored:
    eligible: Sample  # every row that no rule excludes, gaps and all
    gaps: dict[str, np.ndarray]  # the eligible rows that lack each variable
    analysed: np.ndarray  # positions among the eligible rows, perhaps repeated under frequency weights
    sample: Sample
    accounts: Accounts
    measures: dict[str, Measure]


def variable_of(cleaned: Cleaned, name: str) -> Variable:
    scales = cleaned.recipe.scales
    return Numeric(scale_scores(cleaned.items, scales[name])) if name in scales else cleaned.variables[name]


def score(cleaned: Cleaned) -> Scored:
    recipe = cleaned.recipe
    variables = {name: variable_of(cleaned, name) for name in recipe.variables}
    eligible = Sample(cleaned.cases, variables, cleaned.design)
    gaps = {name: variable.missing for name, variable in variables.items()}
    for role, name in with_roles(recipe.design):
        if role.gap_deletes_case:
            gaps[name] = cleaned.design.gaps(role.field)
    complete = np.flatnonzero(~np.any(list(gaps.values()), axis=0))
    analysed, sample = _complete_cases(cleaned, eligible, complete)
    sample = sample.without_empty_levels()
    accounts = Accounts(
        read=cleaned.read,
        excluded=cleaned.read - len(eligible),
        incomplete=len(eligible) - len(complete),
        analysed=len(complete),
        exclusions=tuple(cleaned.exclusions),
        cases=sample.size,
        repeated_ids=tuple(sorted(cleaned.cases.repeated)[:_MOST_IDS_LISTED]),
        people=sample.people,
        clusters=sample.design.cluster_count or None,
    )
    measures = dict(cleaned.measures)
    for name, before in variables.items():
        after = sample.categorical(name)
        if isinstance(before, Categorical) and after and after.levels:
            measures[name] = _with_levels(measures[name], before, after)
    return Scored(eligible=eligible, gaps=gaps, analysed=analysed, sample=sample, accounts=accounts, measures=measures)


def _complete_cases(cleaned: Cleaned, eligible: Sample, complete: np.ndarray) -> tuple[np.ndarray, Sample]:
    """Their positions among the eligible rows, and the sample that they make."""
    design = eligible.design
    if design.counts is None:
        if len(complete) == len(eligible):  # the variables need no copy, but groups are still numbered again
            return complete, replace(eligible, design=design.take(complete))
        return complete, eligible.take(complete)
    counts = np.nan_to_num(design.counts).astype(np.int64)
    if cleaned.counted_cases > MOST_REPEATED and cleaned.reading.is_guarded:
        return complete, replace(eligible, design=replace(design, weights=counts)).take(complete)
    repeated = np.repeat(complete, counts[complete])
    return repeated, replace(eligible, design=replace(design, weights=None)).take(repeated)


def _with_levels(measure: Measure, before: Categorical, after: Categorical) -> Measure:
    return replace(
        measure,
        levels=after.levels,
        reference=after.reference,
        coding=after.coding,
        empty_levels=tuple(level for level in before.levels if level not in after.levels),
        lost_reference=before.reference if before.reference != after.reference else None,
    )
