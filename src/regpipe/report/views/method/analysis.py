"""How the model was fitted and tested."""

from dataclasses import dataclass

from markupsafe import Markup

from regpipe.report.context import FitContext


@dataclass(frozen=True)
class View:
    outcomes: list[str]
    terms: list[str]
    weight: str | None  # the label of the column of precision or sampling weights
    weight_kind: str | None  # precision, frequency or sampling
    has_intercept: bool
    blocks: list[str]  # of a hierarchical regression
    centered: list[str]
    errors: str  # classical, hc1, hc3 or cluster
    cluster: str | None  # the label of the column of clusters
    cluster_df: int | None
    corrects_few_clusters: bool
    by: str | None  # the label of the variable within whose levels the model is repeated
    resamples: int | None  # of the bootstrap
    states_hypotheses: bool  # a brief report does not
    alpha_is: Markup  # as in α = .05


def build(context: FitContext) -> View:
    spec = context.results.spec
    recipe = context.described.recipe
    clusters = context.described.accounts.clusters
    is_weighted = spec.weight_kind in ("precision", "sampling")
    return View(
        outcomes=[sibling.outcome for sibling in context.siblings],
        terms=context.labels(context.formula.terms),
        weight=context.label(recipe.weight) if recipe.weight and is_weighted else None,
        weight_kind=spec.weight_kind,
        has_intercept=context.formula.intercept,
        blocks=list(context.formula.blocks) if context.results.hierarchical else [],
        centered=context.labels(part.name for part in context.results.coding.centers),
        errors=spec.errors,
        cluster=context.label(recipe.cluster) if recipe.cluster else None,
        cluster_df=clusters - 1 if clusters else None,
        corrects_few_clusters=spec.corrects_few_clusters,
        by=context.label(recipe.by) if recipe.by else None,
        resamples=spec.bootstrap,
        states_hypotheses=context.options.full,
        alpha_is=context.alpha_is,
    )
