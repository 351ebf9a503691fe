"""How far a selected model owes itself to chance: the whole search, repeated in bootstrap resamples."""

from dataclasses import dataclass

import numpy as np

from regpipe.inference.records import Reason, Unavailable, hidden
from regpipe.models.linear.equation import equation_of
from regpipe.models.model import Model
from regpipe.selection.linear.repeats import Repeat, Repeats
from regpipe.study.schema import SelectionSpec

# A larger sample is dealt at random into this many bundles, which are resampled whole. Every case still counts.
BUNDLES = 1000
BUNDLED_ABOVE = 10_000


@dataclass(frozen=True)
class Stability:
    resamples: int
    lost: int
    inclusion: dict[str, float]
    same_model: float
    optimism: float
    corrected_r2: float
    is_bundled: bool = hidden()


def stability(model: Model, rule: SelectionSpec, seed: int) -> dict[str, Stability | Unavailable]:
    equation = equation_of(model.fitted)
    methods = [str(method) for method in dict.fromkeys(rule.methods)]
    if not equation.system.full.sse:
        return dict.fromkeys(methods, Unavailable(Reason.PERFECT_FIT))
    searches = Repeats(equation, rule)
    rng = np.random.default_rng(seed)
    groups = _resampled_groups(model, rng)
    by_method: dict[str, Stability | Unavailable] = {}
    for method, repeats in searches.in_resamples(methods, groups, rng).items():
        if len(repeats) < rule.resamples / 4:
            by_method[method] = Unavailable(Reason.LOSES_A_LEVEL)
        else:
            selected, r2 = searches.in_sample(method)
            by_method[method] = _summary(model, selected, r2, repeats, rule.resamples)
    return by_method


def _resampled_groups(model: Model, rng: np.random.Generator) -> np.ndarray | None:
    """Each row's cluster or bundle. None where cases are drawn one by one."""
    if _is_bundled(model):
        return rng.permutation(model.cases) % BUNDLES
    return model.design.clusters


def _is_bundled(model: Model) -> bool:
    return model.design.clusters is None and model.design.counts is None and model.cases > BUNDLED_ABOVE


def _summary(model: Model, selected: np.ndarray, r2: float, repeats: list[Repeat], resamples: int) -> Stability:
    chosen = np.array([repeat.chosen for repeat in repeats])
    optimism = float(np.mean([repeat.optimism for repeat in repeats]))
    names = [term.name for term in model.formula.terms]
    return Stability(
        resamples=resamples,
        lost=resamples - len(repeats),
        inclusion=dict(zip(names, chosen.mean(axis=0).tolist(), strict=True)),
        same_model=float((chosen == selected).all(axis=1).mean()),
        optimism=optimism,
        corrected_r2=r2 - optimism,
        is_bundled=_is_bundled(model),
    )
