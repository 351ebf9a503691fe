"""The analyses within each level of `by`, and the test that the levels differ."""

import numpy as np

from regpipe import limits
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.sample.score import Scored, score
from regpipe.diagnostics.influence import Influence
from regpipe.errors import Problems, refusal
from regpipe.models.groups import Group, group_differences
from regpipe.models.model import Model, build_model
from regpipe.names import quote
from regpipe.stages.lazy import Stages
from regpipe.stages.preparation.model import refuse_an_empty_sample
from regpipe.stages.results import Groups
from regpipe.study.schema import ModelSpec
from regpipe.study.settings import spec_settings

KEY = "by"
_NOT_WITHIN_GROUPS = {"groups": None, "validation": None, "predictions": None}


def run(cleaned: Cleaned, scored: Scored, model: Model, *, by: str, spec: ModelSpec, seed: int) -> Groups:
    name = cleaned.recipe.by
    assert name is not None
    within = _within_levels(cleaned, scored, model, spec, seed)
    variable = scored.sample.categorical(name)
    assert variable is not None
    members = []
    for code, stages in enumerate(within.values()):
        most_influential = stages.influence.removed if isinstance(stages.influence, Influence) else []
        members.append(Group(stages.model, np.flatnonzero(variable.codes == code), most_influential))
    differences = group_differences(model, name, members)
    return Groups(differences, {level: stages.results for level, stages in within.items()})


def check(cleaned: Cleaned, scored: Scored, model: Model, *, by: str, spec: ModelSpec, seed: int) -> None:
    _within_levels(cleaned, scored, model, spec, seed)


def _within_levels(cleaned: Cleaned, scored: Scored, whole: Model, spec: ModelSpec, seed: int) -> dict[str, Stages]:
    name = cleaned.recipe.by
    assert name is not None
    analysed = scored.sample.categorical(name)
    eligible = scored.eligible.categorical(name)
    assert analysed is not None and eligible is not None
    _refuse_too_many(name, len(analysed.levels), cells=len(scored.sample) * (len(whole.coding.columns) + 1))
    settings = spec_settings(spec) | {"alpha": whole.alpha, "seed": seed, "plots": False, "variables": {}}
    problems = Problems()
    groups = {}
    for level in analysed.levels:
        rows = np.flatnonzero(eligible.codes == eligible.levels.index(level))
        group_cleaned = cleaned.take(rows)
        group_scored = score(group_cleaned)
        with problems.gather(context=f"Where {quote(name)} is {quote(level)}: "):
            model = _fit_as_the_whole(group_scored, whole, spec)
            groups[level] = Stages(
                settings, cleaned=group_cleaned, scored=group_scored, model=model, **_NOT_WITHIN_GROUPS
            )
    problems.raise_any()
    return groups


def _refuse_too_many(name: str, count: int, cells: int) -> None:
    if not 1 < count <= limits.GROUPS:
        raise refusal(f"by needs 2 to {limits.GROUPS} groups, and {quote(name)} has {count} in the analysed cases.")
    if cells * count > limits.DESIGN_CELLS:
        raise refusal(f"Cases times coefficients times groups passes the limit of {limits.DESIGN_CELLS:,}.")


def _fit_as_the_whole(group: Scored, whole: Model, spec: ModelSpec) -> Model:
    """Every group is centred as the whole sample is, so that their slopes mean the same."""
    refuse_an_empty_sample(group)
    return build_model(
        whole.formula,
        group.sample,
        whole.alpha,
        spec.errors,
        whole.coding.centers,
        corrects_few_clusters=spec.corrects_few_clusters,
    )
