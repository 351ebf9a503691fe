"""The charts of a report, by the stage whose results they show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from regpipe.diagnostics.influence import Influence
from regpipe.diagnostics.residual_plots import MOST_PANELS
from regpipe.inference.records import Unavailable
from regpipe.models.coding import Coding
from regpipe.models.fit import Fit
from regpipe.names import tidy
from regpipe.numerics.clouds import Box, Cloud
from regpipe.probes.curves import Plane
from regpipe.probes.moderation import InteractionPlot
from regpipe.report.charts import Band, Bars, Boxes, Chart, Guide, Line, Mark, Note, Panel, paged, single_row
from regpipe.report.labels import Labels
from regpipe.stages.description import Description
from regpipe.stages.diagnosis import Diagnosis
from regpipe.stages.probes import Probes
from regpipe.study.terms import Term
from regpipe.verdicts.predictors import NOTABLE_VIF, SERIOUS_VIF

MOST_LINES = 9


@dataclass(frozen=True)
class Context:
    coding: Coding
    fit: Fit
    label: Labels
    words: dict[str, str]


def _described(description: Description, context: Context) -> dict[str, Chart]:
    matrix = description.matrix
    if matrix is None:
        return {}
    names = [context.label(name) for name in matrix.names]
    rows = [
        [Panel([matrix.clouds[i, j]], names[i], names[j]) for i in range(j)] + [Panel([Bars(*bars)], names[j])]
        for j, bars in enumerate(matrix.histograms)
    ]
    cell = min(1.5, 5.2 / len(names))
    return {"scatterplots": Chart(rows, len(names), cell * 0.9, cell * len(names) + 1, shared_axes=True)}


def _against(marks: Cloud | list[Box], x_label: str, y_label: str) -> Panel:
    if isinstance(marks, Cloud):
        return Panel([Guide(), marks], x_label, y_label)
    names = [box.name for box in marks]
    span = min(3, 1 + sum(min(len(name), 10) + 2 for name in names) // 30)
    return Panel([Guide(), Boxes(marks)], x_label, y_label, x_names=names, span=span)


def _diagnosed(diagnosis: Diagnosis, context: Context) -> dict[str, Chart]:
    plots, word, label = diagnosis.plots, context.words, context.label
    if plots is None:
        return {}
    residual, z = word["residual"], np.linspace(-3.5, 3.5, 71)
    sequence = {"order" if diagnosis.tests.ordered else "file_order": plots.in_order, "cluster": plots.by_cluster}
    charts = {
        "fitted": single_row(
            [
                _against(plots.against_fitted, word["fitted"], residual),
                Panel([Guide(slope=1), plots.observed], word["fitted"], word["observed"]),
            ]
        ),
        "spread": single_row([Panel([plots.spread], word["fitted"], word["spread"])], 1.9),
        "normality": single_row(
            [
                Panel([Guide(slope=1), plots.quantiles], word["normal_quantile"], word["standardized"]),
                Panel(
                    [Bars(*plots.histogram), Line(z, np.exp(-z * z / 2) / np.sqrt(2 * np.pi))],
                    word["standardized"],
                    word["density"],
                ),
            ]
        ),
    }
    if panels := [replace(_against(marks, word[axis], residual), span=1) for axis, marks in sequence.items() if marks]:
        charts["independence"] = single_row(panels, 1.9)
    if len(context.fit.terms) > 1:
        charts["collinearity"] = _inflation(context)
    charts |= paged("predictors", [_against(marks, label(k), residual) for k, marks in plots.against_parts.items()])
    partial = [
        Panel([cloud, Guide(slope=context.fit.coefficients[name].b)], label(name), label.outcome)
        for name, cloud in plots.partial.items()
    ]
    return charts | (paged("partial", partial) if context.fit.df1 > 1 else {})


def _inflation(context: Context) -> Chart:
    """On a logarithmic scale where some VIF would flatten the rest."""
    terms = sorted(context.fit.terms.items(), key=lambda item: item[1].vif_per_df)[-MOST_PANELS:]
    vifs, positions = np.array([term.vif_per_df for _, term in terms]), np.arange(len(terms))
    scale, axis = (np.log10, "log_vif") if vifs.max() > 100 else (np.asarray, "vif")
    stems: list[Mark] = [Line([0, end], [i, i], "mesh") for i, end in enumerate(scale(vifs))]
    cutoffs = [Line([x, x], [-0.5, len(terms) - 0.5], "guide") for x in scale([NOTABLE_VIF, SERIOUS_VIF])]
    names = [context.label(name) for name, _ in terms]
    panel = Panel([*stems, *cutoffs, Cloud(scale(vifs), positions)], context.words[axis], y_names=names)
    return Chart([[panel]], 1, 0.6 + 0.16 * len(terms), 5.2)


def _influenced(influence: Influence | Unavailable, context: Context) -> dict[str, Chart]:
    if isinstance(influence, Unavailable):
        return {}
    word, cutoffs, top = context.words, influence.cutoffs, influence.most_influential
    by_leverage: list[Mark] = [Guide(), Guide(x=cutoffs["leverage_2x"]), Guide(x=cutoffs["leverage_3x"])]
    by_leverage += [influence.leverage_plot, *(Note(c.leverage, c.studentized, tidy(c.case)) for c in top)]
    by_row: list[Mark] = [Guide(cutoffs["cooks_4_over_n"]), Guide(1), influence.cooks_plot]
    by_row += [Note(case.row, case.cooks_d, tidy(case.case)) for case in top]
    panels = [Panel(by_leverage, word["leverage"], word["studentized"]), Panel(by_row, word["row"], word["cooks"])]
    return {"influence": single_row(panels)}


def _probed(probes: Probes, context: Context) -> dict[str, Chart]:
    charts, label = {}, context.label
    for number, term in enumerate(context.coding.formula.terms, 1):
        if (plot := probes.interaction_plots.get(term.name)) and len(plot.lines) <= MOST_LINES:
            charts[f"interaction-{number}"] = _interaction(plot, term, context)
    for number, (name, curve) in enumerate(probes.curves.items(), 1):
        marks: list[Mark] = [curve.cases, Band(curve.x, *curve.band[1:]), Line(curve.x, curve.band[0])]
        marks += [Guide(x=point.at) for point in curve.turning_points]
        charts[f"curve-{number}"] = single_row([Panel(marks, label(name), label.outcome)], 2.6)
    return charts | ({"plane": _plane(probes.plane, label)} if probes.plane else {})


def _short(value: float) -> str:
    return (f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.4g}").replace("-", "−")


def _interaction(plot: InteractionPlot, term: Term, context: Context) -> Chart:
    focal, *moderators = (context.label(part.variable) for part in term.parts)
    names = [str(level) for level in plot.x] if term.parts[0].variable in context.coding.factors else None

    def legend(values: list[float | str]) -> str:
        shown = [value if isinstance(value, str) else _short(value) for value in values]
        return ", ".join(f"{name} = {value}" for name, value in zip(moderators, shown, strict=True))

    lines = [Line(np.arange(len(names)) if names else plot.x, y, label=legend(at)) for at, y in plot.lines]
    return Chart([[Panel(lines, focal, context.label.outcome, x_names=names)]], 1, 2.6)


def _plane(plane: Plane, label: Labels) -> Chart:
    """An oblique view of the box that holds the data."""
    every = np.concatenate([plane.cases, plane.grid.reshape(3, -1)], axis=1)
    low, high = every.min(axis=1), every.max(axis=1)

    def seen(x: Any, z: Any, y: Any) -> tuple[Any, Any]:
        return np.add(x, np.multiply(0.55, z)), np.add(y, np.multiply(0.4, z))

    def placed(points: np.ndarray) -> tuple[Any, Any]:
        return seen(*((points[i] - low[i]) / (high[i] - low[i]) for i in range(3)))

    marks: list[Mark] = [Line(*seen([0, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0] * 5), "guide")]
    marks += [Line(*seen([x, x], [z, z], [0, 1]), "guide") for x, z in product((0, 1), repeat=2) if z or not x]
    x, y = placed(plane.grid)
    marks += [Line(*line, "mesh") for line in [*zip(x, y, strict=True), *zip(x.T, y.T, strict=True)]]
    marks.append(Cloud(*placed(plane.cases)))
    anchors = [lambda u: (u, -0.07), lambda u: (1.16 + 0.55 * u, 0.4 * u), lambda u: (-0.13, 0.03 + 0.97 * u)]
    for i, anchor in enumerate(anchors):
        marks += [Note(*anchor(u), _short(end), True) for u, end in ((0, low[i]), (1, high[i]))]
    names = zip([(0.5, -0.13), (1.72, 0.17), (0.05, 1.14)], [*map(label, plane.predictors), label.outcome], strict=True)
    marks += [Note(*at, name, True) for at, name in names]
    marks.append(Line([-0.35, 2.05], [-0.15, 1.4], "none"))  # leaves room for the names
    return Chart([[Panel(marks, axes=False)]], 1, 3.2, 5.6)


CHARTS: dict[str, Callable[[Any, Context], dict[str, Chart]]] = {
    "describe": _described,
    "probe": _probed,
    "assumptions": _diagnosed,
    "influence": _influenced,
}
