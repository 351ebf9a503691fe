"""The data behind the plots that go with the tests of assumptions."""

from dataclasses import dataclass

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.diagnostics.residuals import Residuals
from regpipe.models.coding import transformed
from regpipe.numerics import distributions, moments
from regpipe.numerics.clouds import MOST_POINTS, Axis, Box, Cloud, boxes, cloud, histogram

MOST_PANELS = 36
MOST_CLUSTERS = 40


@dataclass(frozen=True)
class ResidualPlots:
    against_fitted: Cloud
    observed: Cloud
    spread: Cloud
    against_parts: dict[str, Cloud | list[Box]]
    partial: dict[str, Cloud]
    quantiles: Cloud
    histogram: tuple[np.ndarray, np.ndarray]
    in_order: Cloud | None
    by_cluster: list[Box]


def residual_plots(residuals: Residuals, sample: Sample) -> ResidualPlots | None:
    model = residuals.model
    if not model.system.full.sse:
        return None
    weights, values = residuals.comparable_weights, residuals.comparable
    fitted, residual = Axis(residuals.fitted), Axis(values)
    standardised = values / moments.spread(values, weights)
    against: dict[str, Cloud | list[Box]] = {}
    for part in model.formula.parts[:MOST_PANELS]:
        if factor := sample.categorical(part.variable):
            against[part.name] = boxes(residuals.by_group(factor.codes), factor.levels)
        else:
            axis = Axis(transformed(part, sample.numbers(part.variable)))
            against[part.name] = cloud(axis, residual, weights, smooth=True)
    return ResidualPlots(
        against_fitted=cloud(fitted, residual, weights, smooth=True),
        observed=cloud(fitted, Axis(residuals.observed), weights),
        spread=cloud(fitted, Axis(np.sqrt(np.abs(standardised))), weights, smooth=True),
        against_parts=against,
        partial=_partial_plots(residuals),
        quantiles=_quantile_plot(standardised, weights),
        histogram=histogram(standardised, weights),
        in_order=_sequence_plot(residual, sample),
        by_cluster=_cluster_boxes(residuals, sample),
    )


def _partial_plots(residuals: Residuals) -> dict[str, Cloud]:
    """Each one-column term, and the outcome, with the other columns partialled out; no refit is needed."""
    model, system, full = residuals.model, residuals.system, residuals.system.full
    singles = [own[0] for term in model.formula.terms if len(own := model.coding.positions([term])) == 1]
    plots = {}
    for i in singles[:MOST_PANELS]:
        x = system.unweighted(residuals.basis @ (full.root[i] / (full.root[i] @ full.root[i])))
        plots[model.coding.columns[i].name] = cloud(Axis(x), Axis(residuals.raw + full.b[i] * x), system.counts)
    return plots


def _quantile_plot(values: np.ndarray, weights: np.ndarray | None) -> Cloud:
    """Of a large sample, ranks evenly spaced along the normal axis, which keeps every point of both tails."""
    n = len(values)
    if weights is None:
        ordered, shares = np.sort(values), (np.arange(n) + 0.625) / (n + 0.25)
    else:
        order = np.argsort(values)
        ordered, shares = values[order], (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    if n > MOST_POINTS:
        grid = distributions.normal_cdf(np.linspace(-6, 6, MOST_POINTS // 2))
        kept = np.unique(np.searchsorted(shares, grid).clip(max=n - 1))
        ordered, shares = ordered[kept], shares[kept]
    return Cloud(distributions.normal_quantile(shares.clip(1e-12, 1 - 1e-12)), ordered)


def _sequence_plot(residual: Axis, sample: Sample) -> Cloud | None:
    if sample.design.weight_kind == "frequency" or (
        sample.design.order is not None and np.isnan(sample.design.order).any()
    ):
        return None
    position = np.arange(1.0, len(sample) + 1)
    if sample.design.order is not None:
        position[np.argsort(sample.design.order, kind="stable")] = position.copy()
    return cloud(Axis(position), residual, smooth=True)


def _cluster_boxes(residuals: Residuals, sample: Sample) -> list[Box]:
    """The largest clusters, in order of their medians. They are unnamed, as a name may identify someone."""
    if sample.design.clusters is None:
        return []
    largest = np.sort(
        np.argsort(-np.bincount(sample.design.clusters, sample.design.counts), kind="stable")[:MOST_CLUSTERS]
    )
    members = (sample.design.clusters == cluster for cluster in largest)
    pieces = [
        (residuals.comparable[rows], None if sample.design.counts is None else sample.design.counts[rows])
        for rows in members
    ]
    return sorted(boxes(pieces, ("",) * len(pieces)), key=lambda box: box.summary[2])
