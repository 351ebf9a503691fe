"""The sentences that the notes of many tables and figures share."""

from dataclasses import dataclass

from regpipe.numerics.clouds import MOST_POINTS
from regpipe.report.context import FitContext


@dataclass(frozen=True)
class Factor:
    label: str
    reference: str  # the level that has no row
    is_effects_coded: bool


@dataclass(frozen=True)
class Center:
    label: str
    mean: float


@dataclass(frozen=True)
class View:
    n: int  # the analysed cases
    weight: str | None  # the label of the column of weights
    weight_kind: str | None  # precision, frequency or sampling
    robust_errors: str | None  # hc1, hc3 or cluster
    cluster_df: int | None  # under clustered errors
    corrects_few_clusters: bool
    factors: list[Factor]  # the categorical predictors
    centers: list[Center]  # the centered predictors
    plots_show_density: bool  # whether a dot stands for many cases


def build(context: FitContext) -> View:
    spec = context.results.spec
    coding = context.results.coding
    weight = context.described.recipe.weight
    clusters = context.described.accounts.clusters if spec.errors == "cluster" else None
    return View(
        n=context.fit.n,
        weight=context.label(weight) if weight else None,
        weight_kind=spec.weight_kind,
        robust_errors=None if spec.errors == "classical" else spec.errors,
        cluster_df=clusters - 1 if clusters else None,
        corrects_few_clusters=bool(clusters) and spec.corrects_few_clusters,
        factors=[
            Factor(context.label(name), factor.reference, is_effects_coded=factor.coding == "effects")
            for name, factor in coding.factors.items()
        ],
        centers=[Center(context.label(part.name), mean) for part, mean in coding.centers.items()],
        plots_show_density=context.fit.n > MOST_POINTS,
    )
