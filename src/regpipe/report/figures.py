"""The charts of a report, by the stage whose results they show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regpipe.diagnostics.influence import Influence
from regpipe.diagnostics.residual_plots import MOST_PANELS, ResidualPlots
from regpipe.inference.records import Unavailable
from regpipe.models.coding import Coding
from regpipe.models.fit import Fit
from regpipe.names import tidy
from regpipe.numerics.clouds import Box, Cloud
from regpipe.probes.curves import Curve, Plane
from regpipe.probes.moderation import InteractionPlot
from regpipe.report.charts import (
    FROM_ZERO,
    Band,
    Bars,
    Bounds,
    Boxes,
    Chart,
    Grid,
    Guide,
    Label,
    Line,
    Mark,
    Matrix,
    Note,
    Panel,
    paged,
    single_row,
)
from regpipe.report.labels import Labels
from regpipe.stages.analyses.description import Description
from regpipe.stages.analyses.diagnosis import Diagnosis
from regpipe.stages.analyses.probes import Probes
from regpipe.study.terms import Term
from regpipe.verdicts.predictors import NOTABLE_VIF, SERIOUS_VIF

MOST_LINES = 9
_LEGEND_NAME_CHARACTERS = 36


@dataclass(frozen=True)
class Context:
    coding: Coding
    fit: Fit
    label: Labels
    words: dict[str, str]


def charts_of_fit(
    context: Context,
    description: Description,
    diagnosis: Diagnosis,
    influence: Influence | Unavailable,
    probes: Probes,
    *,
    is_first_outcome: bool,
) -> dict[str, Chart]:
    """By name. The text makes room for exactly the figures that are drawn, since both come from here."""
    charts = _diagnosed(diagnosis, context) | _probed(probes, context) | _influenced(influence, context)
    if is_first_outcome:  # the outcomes of a model share one description
        charts |= _described(description, context)
    return charts


def _described(description: Description, context: Context) -> dict[str, Chart]:
    matrix = description.matrix
    if matrix is None:
        return {}
    names = [context.label(name) for name in matrix.names]
    return {"scatterplots": Matrix(names, matrix.clouds, [Bars(*histogram) for histogram in matrix.histograms])}


def _diagnosed(diagnosis: Diagnosis, context: Context) -> dict[str, Chart]:
    plots = diagnosis.plots
    if plots is None:
        return {}
    words = context.words
    charts = {
        "fitted": _fitted(plots, words),
        "spread": single_row([Panel([plots.spread], words["fitted"], words["spread"])], height=1.9),
        "normality": _normality(plots, words),
    }
    if plots.in_order or plots.by_cluster:
        charts["independence"] = _independence(plots, words, is_ordered=diagnosis.tests.ordered)
    if len(context.fit.terms) > 1:
        charts["collinearity"] = _inflation(context)
    against_predictors = [_residuals(shown, context.label(part), words) for part, shown in plots.against_parts.items()]
    charts |= paged("predictors", against_predictors)
    if context.fit.df1 > 1:
        charts |= paged("partial", [_partial(name, cloud, context) for name, cloud in plots.partial.items()])
    return charts


def _residuals(shown: Cloud | list[Box], x_label: str, words: dict[str, str]) -> Panel:
    """Against a quantity, or in boxes by category. Many or long names take a wider panel."""
    if isinstance(shown, Cloud):
        return Panel([Guide(), shown], x_label, words["residual"])
    names = [box.name for box in shown]
    characters = sum(min(len(name), 10) + 2 for name in names)
    span = min(3, 1 + characters // 30)
    return Panel([Guide(), Boxes(shown)], x_label, words["residual"], x_names=names, span=span)


def _fitted(plots: ResidualPlots, words: dict[str, str]) -> Chart:
    residuals = _residuals(plots.against_fitted, words["fitted"], words)
    observed = Panel([Guide(slope=1), plots.observed], words["fitted"], words["observed"])
    return single_row([residuals, observed])


def _normality(plots: ResidualPlots, words: dict[str, str]) -> Chart:
    z = np.linspace(-3.5, 3.5, 71)
    normal_curve = Line(z, np.exp(-z * z / 2) / np.sqrt(2 * np.pi))
    quantiles = Panel([Guide(slope=1), plots.quantiles], words["normal_quantile"], words["standardized"])
    histogram = Panel(
        [Bars(*plots.histogram), normal_curve], words["standardized"], words["density"], y_bounds=FROM_ZERO
    )
    return single_row([quantiles, histogram])


def _independence(plots: ResidualPlots, words: dict[str, str], *, is_ordered: bool) -> Chart:
    panels = []
    if plots.in_order:
        panels.append(_residuals(plots.in_order, words["order" if is_ordered else "file_order"], words))
    if plots.by_cluster:
        panels.append(replace(_residuals(plots.by_cluster, words["cluster"], words), span=1))
    return single_row(panels, height=1.9)


def _partial(name: str, cloud: Cloud, context: Context) -> Panel:
    slope = Guide(slope=context.fit.coefficients[name].b)
    return Panel([cloud, slope], context.label(name), context.label.outcome)


def _inflation(context: Context) -> Chart:
    """On a logarithmic scale where some VIF would flatten the rest."""
    terms = sorted(context.fit.terms.items(), key=lambda item: item[1].vif_per_df)[-MOST_PANELS:]
    vifs = np.array([term.vif_per_df for _, term in terms])
    cutoffs = np.array([NOTABLE_VIF, SERIOUS_VIF])
    x_label = context.words["vif"]
    if vifs.max() > 100:
        vifs = np.log10(vifs)
        cutoffs = np.log10(cutoffs)
        x_label = context.words["log_vif"]
    marks: list[Mark] = [Line([0, vif], [row, row], "mesh") for row, vif in enumerate(vifs)]
    marks += [Line([cutoff, cutoff], [-0.5, len(terms) - 0.5], "guide") for cutoff in cutoffs]
    marks.append(Cloud(vifs, np.arange(len(terms))))
    panel = Panel(marks, x_label, y_names=[context.label(name) for name, _ in terms], x_bounds=FROM_ZERO)
    return Grid([[panel]], columns=1, row_height=0.6 + 0.16 * len(terms), width=5.2)


def _influenced(influence: Influence | Unavailable, context: Context) -> dict[str, Chart]:
    if isinstance(influence, Unavailable):
        return {}
    words = context.words
    cutoffs = influence.cutoffs
    by_leverage: list[Mark] = [
        Guide(),
        Guide(x=cutoffs["leverage_2x"]),
        Guide(x=cutoffs["leverage_3x"]),
        influence.leverage_plot,
    ]
    by_row: list[Mark] = [Guide(intercept=cutoffs["cooks_4_over_n"]), Guide(intercept=1), influence.cooks_plot]
    for case in influence.most_influential:
        by_leverage.append(Note(case.leverage, case.studentized, tidy(case.case)))
        by_row.append(Note(case.row, case.cooks_d, tidy(case.case)))
    panels = [Panel(by_leverage, words["leverage"], words["studentized"]), Panel(by_row, words["row"], words["cooks"])]
    return {"influence": single_row(panels)}


def _probed(probes: Probes, context: Context) -> dict[str, Chart]:
    charts = {}
    for number, term in enumerate(context.coding.formula.terms, 1):
        plot = probes.interaction_plots.get(term.name)
        if plot and len(plot.lines) <= MOST_LINES:
            charts[f"interaction-{number}"] = _interaction(plot, term, context)
    for number, (name, curve) in enumerate(probes.curves.items(), 1):
        charts[f"curve-{number}"] = _curve(curve, context.label(name), context.label.outcome)
    if probes.plane:
        charts["plane"] = _plane(probes.plane, context.label)
    return charts


def _curve(curve: Curve, x_label: str, y_label: str) -> Chart:
    fitted, low, high = curve.band
    marks: list[Mark] = [curve.cases, Band(curve.x, low, high), Line(curve.x, fitted)]
    marks += [Guide(x=point.at) for point in curve.turning_points]
    return single_row([Panel(marks, x_label, y_label)], height=2.6)


def _briefly(values: Sequence[float | str]) -> list[str]:
    """Numbers get four digits, or as many more as tell them apart."""
    for digits in range(4, 16):
        texts = [value if isinstance(value, str) else _rounded(value, digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def _rounded(value: float, digits: int) -> str:
    is_whole = 10 ** (digits - 1) <= abs(value) < 1e7
    return format(value, ",.0f" if is_whole else f",.{digits}g").replace("-", "−")


def _interaction(plot: InteractionPlot, term: Term, context: Context) -> Chart:
    focal, *moderators = (context.label(part.variable) for part in term.parts)
    is_categorical = term.parts[0].variable in context.coding.factors
    x = np.arange(len(plot.x)) if is_categorical else plot.x
    entries = _legend(moderators, [setting for setting, _ in plot.lines])
    lines = [Line(x, y, label=entry) for (_, y), entry in zip(plot.lines, entries, strict=True)]
    names = [str(level) for level in plot.x] if is_categorical else None
    return Grid([[Panel(lines, focal, context.label.outcome, x_names=names)]], columns=1, row_height=2.6)


def _legend(moderators: list[str], settings: list[list[float | str]]) -> list[str]:
    """The caption names the moderators in full. Here a long name would crowd out the values."""
    longest = _LEGEND_NAME_CHARACTERS // len(moderators)
    by_moderator = []
    for position, name in enumerate(moderators):
        short_name = name if len(name) <= longest else name[: longest - 1].rstrip() + "…"
        values = _briefly([setting[position] for setting in settings])
        by_moderator.append([f"{short_name} = {value}" for value in values])
    return [", ".join(entry) for entry in zip(*by_moderator, strict=True)]


def _oblique(across: Any, back: Any, up: Any) -> tuple[Any, Any]:
    """Where points of the unit cube fall on the page."""
    return np.add(across, np.multiply(0.55, back)), np.add(up, np.multiply(0.4, back))


def _plane(plane: Plane, label: Labels) -> Chart:
    """An oblique view of the box that holds the data."""
    every = np.concatenate([plane.cases, plane.grid.reshape(3, -1)], axis=1)
    low = every.min(axis=1)
    high = every.max(axis=1)

    def placed(points: np.ndarray) -> tuple[Any, Any]:
        return _oblique(*((points[axis] - low[axis]) / (high[axis] - low[axis]) for axis in range(3)))

    floor = Line(*_oblique([0, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0] * 5), "guide")
    posts = [Line(*_oblique([across] * 2, [back] * 2, [0, 1]), "guide") for across, back in ((0, 0), (0, 1), (1, 1))]
    x, y = placed(plane.grid)
    mesh = [Line(*line, "mesh") for line in [*zip(x, y, strict=True), *zip(x.T, y.T, strict=True)]]
    names = [*map(label, plane.predictors), label.outcome]
    ends = [_briefly(pair) for pair in zip(low.tolist(), high.tolist(), strict=True)]
    marks: list[Mark] = [floor, *posts, *mesh, Cloud(*placed(plane.cases)), *_edge_labels(names, ends)]
    panel = Panel(marks, x_bounds=Bounds(-0.47, 2.17), y_bounds=Bounds(-0.23, 1.48), has_axes=False)
    return Grid([[panel]], columns=1, row_height=3.2, width=5.6)


def _edge_labels(names: list[str], ends: list[list[str]]) -> list[Label]:
    """The name, least and greatest value of the variables that run across, back and up."""
    across, back, up = ends
    return [
        Label(0.5, -0.15, names[0]),
        Label(0, -0.05, across[0]),
        Label(0.98, -0.06, across[1]),
        Label(1.45, 0.17, names[1], "left", width=105),
        Label(1.09, 0.01, back[0], "left"),
        Label(1.6, 0.4, back[1], "left"),
        Label(0, 1.14, names[2], width=135),
        Label(-0.04, 0.03, up[0], "right"),
        Label(-0.04, 1, up[1], "right"),
    ]
