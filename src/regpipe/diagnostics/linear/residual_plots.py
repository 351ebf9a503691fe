"""The points of the plots of least-squares residuals."""

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.design import Design
from regpipe.diagnostics.linear.residuals import Residuals
from regpipe.diagnostics.residual_plots import MOST_CLUSTERS, MOST_PANELS, ResidualPlots
from regpipe.models.coding import transformed
from regpipe.numerics import distributions, moments
from regpipe.numerics.clouds import MOST_POINTS, Axis, Box, Cloud, boxes, cloud, histogram
from regpipe.study.features import Feature


def residual_plots(residuals: Residuals, sample: Sample) -> ResidualPlots | None:
    if not residuals.system.full.sse:
        return None
    model = residuals.model
    weights = residuals.comparable_weights
    fitted = Axis(residuals.fitted)
    residual = Axis(residuals.comparable)
    standardised = residuals.comparable / moments.spread(residuals.comparable, weights)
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
        in_order=_sequence_plot(residual, sample.design.order) if model.support.allows(Feature.ORDER) else None,
        by_cluster=_cluster_boxes(residuals.comparable, sample.design),
    )


def _partial_plots(residuals: Residuals) -> dict[str, Cloud]:
    """Each one-column term, and the outcome, with the other columns partialled out; no refit is needed."""
    coding = residuals.model.coding
    system = residuals.system
    plots = {}
    for column in list(coding.single_columns().values())[:MOST_PANELS]:
        root = system.full.root[column]
        x = system.unweighted(residuals.basis @ (root / (root @ root)))
        y = residuals.raw + system.full.b[column] * x
        plots[coding.columns[column].name] = cloud(Axis(x), Axis(y), system.design.counts)
    return plots


def _quantile_plot(values: np.ndarray, weights: np.ndarray | None) -> Cloud:
    """Of a large sample, ranks evenly spaced along the normal axis, which keeps every point of both tails."""
    n = len(values)
    if weights is None:
        ordered = np.sort(values)
        shares = (np.arange(n) + 0.625) / (n + 0.25)
    else:
        order = np.argsort(values)
        ordered = values[order]
        shares = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    if n > MOST_POINTS:
        grid = distributions.normal_cdf(np.linspace(-6, 6, MOST_POINTS // 2))
        kept = np.unique(np.searchsorted(shares, grid).clip(max=n - 1))
        ordered = ordered[kept]
        shares = shares[kept]
    return Cloud(distributions.normal_quantile(shares.clip(1e-12, 1 - 1e-12)), ordered)


def _sequence_plot(residual: Axis, order: np.ndarray | None) -> Cloud | None:
    if order is not None and np.isnan(order).any():
        return None
    position = np.arange(1.0, len(residual.values) + 1)
    if order is not None:
        position[np.argsort(order, kind="stable")] = position.copy()
    return cloud(Axis(position), residual, smooth=True)


def _cluster_boxes(values: np.ndarray, design: Design) -> list[Box]:
    """The largest clusters, in order of their medians. They are unnamed, as a name may identify someone."""
    if design.clusters is None:
        return []
    sizes = np.bincount(design.clusters, design.counts)
    largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLUSTERS])
    pieces = []
    for cluster in largest:
        rows = design.clusters == cluster
        pieces.append((values[rows], None if design.counts is None else design.counts[rows]))
    no_names = tuple("" for _ in pieces)
    return sorted(boxes(pieces, no_names), key=lambda box: box.summary[2])
