"""The distributions and correlations of a model's variables."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from regpipe.describing.correlations import Correlation
from regpipe.report import numbers, phrases
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable

_COLUMNS_IN_A_MATRIX = 9
_MOST_IN_MATRICES = 36


@dataclass(frozen=True)
class Strongest:
    label: str
    test: Markup  # r, with its p value if it has one


@dataclass(frozen=True)
class View:
    outcome: str  # before any transformation
    other_variables: int  # how many quantitative ones there are besides
    strongest: Strongest | None  # of the correlations with the outcome, in a model that has only one
    quantities: TidyTable
    categories: TidyTable | None
    matrices: list[TidyTable]  # the matrix of correlations, in parts that fit a page
    last_matrix: str | None  # the name of its last part, where it has several
    with_outcome: TidyTable | None  # correlations, where the variables are too many for a matrix
    errors: str  # classical, hc1, hc3 or cluster
    corrects_few_clusters: bool
    has_scatterplots: bool
    plots_chosen_by: str | None  # where they cannot show every variable, the one that chose among them


def build(context: FitContext) -> View | None:
    if not context.options.full:
        return None
    described = context.described
    variables = list(described.descriptives)
    outcome = context.formula.outcome.variable
    pairs = described.correlations[outcome]
    matrices = _matrices(context, variables) if 1 < len(variables) <= _MOST_IN_MATRICES else []
    plots_only_some = described.matrix is not None and len(described.matrix.names) < len(variables)
    return View(
        outcome=context.label(outcome),
        other_variables=len(pairs),
        strongest=_strongest(context, pairs) if pairs and len(context.siblings) == 1 else None,
        quantities=_quantities(context),
        categories=_categories(context) if described.frequencies else None,
        matrices=matrices,
        last_matrix=matrices[-1].name if len(matrices) > 1 else None,
        with_outcome=_with_outcome(context, pairs) if pairs and not matrices else None,
        errors=context.results.spec.errors,
        corrects_few_clusters=context.results.spec.corrects_few_clusters,
        has_scatterplots="scatterplots" in context.charts,
        plots_chosen_by=context.label(variables[0]) if plots_only_some else None,
    )


def variables_style(context: FitContext) -> numbers.Style:
    """The decimals that values in the variables' own units share."""
    return numbers.style_for(variable.sd for variable in context.described.descriptives.values())


def _p(context: FitContext, correlation: Correlation) -> float | None:
    return correlation.p if context.results.spec.errors == "classical" else correlation.robust_p


def _strongest(context: FitContext, pairs: dict[str, Correlation]) -> Strongest:
    ranked = sorted(pairs, key=lambda name: pairs[name].r)
    lowest, highest = ranked[0], ranked[-1]
    name = lowest if abs(pairs[lowest].r) > abs(pairs[highest].r) else highest
    symbol = f"*r*({context.fit.n - 2})" if context.results.spec.errors == "classical" else "*r*"
    pieces = [phrases.is_(symbol, numbers.bounded(pairs[name].r))]
    p = _p(context, pairs[name])
    if p is not None and numbers.known(p):
        pieces.append(phrases.p_is(p))
    return Strongest(context.label(name), Markup(", ").join(pieces))


def _quantities(context: FitContext) -> TidyTable:
    style = variables_style(context)
    columns = [
        Column("variable"),
        Column("mean", style),
        Column("sd", style),
        Column("min", style),
        Column("max", style),
        Column("skewness", numbers.fixed),
        Column("kurtosis", numbers.fixed),
    ]
    rows = [
        Row({"variable": context.label(name)} | vars(descriptive))
        for name, descriptive in context.described.descriptives.items()
    ]
    return TidyTable("descriptives", columns, rows)


def _categories(context: FitContext) -> TidyTable:
    share = "share" if context.described.weights is None else "weighted_share"
    columns = [Column("category"), Column("n", numbers.count), Column(share, _in_hundredths)]
    rows = []
    for name, levels in context.described.frequencies.items():
        rows.append(Row({"category": context.label(name)}))
        for level, frequency in levels.items():
            rows.append(Row({"category": level, "n": frequency.n, share: frequency.share}, indented=True))
    return TidyTable("categories", columns, rows)


def _in_hundredths(share: float) -> Markup:
    return numbers.fixed(100 * share, 1)


def _matrices(context: FitContext, variables: list[str]) -> list[TidyTable]:
    """Every part has all the rows, and shows its own columns of them."""
    rows = [Row(_matrix_row(context, variables, number)) for number in range(1, len(variables) + 1)]
    columns = [Column(str(number), numbers.bounded, header=str(number)) for number in range(1, len(variables) + 1)]
    matrices = []
    for part, start in enumerate(range(0, len(columns), _COLUMNS_IN_A_MATRIX), 1):
        name = "correlations" if part == 1 else f"correlations-{part}"
        matrices.append(TidyTable(name, [Column("variable"), *columns[start : start + _COLUMNS_IN_A_MATRIX]], rows))
    return matrices


def _matrix_row(context: FitContext, variables: list[str], row: int) -> dict[str, Any]:
    name = variables[row - 1]
    pairs = context.described.correlations[name]
    values: dict[str, Any] = {"variable": f"{row}. {context.label(name)}"}
    for column, other in enumerate(variables, 1):
        if column < row:
            values[str(column)] = pairs[other].r
        elif column == row:
            values[str(column)] = numbers.ABSENT
        else:
            values[str(column)] = numbers.p_value(_p(context, pairs[other]))
    return values


def _with_outcome(context: FitContext, pairs: dict[str, Correlation]) -> TidyTable:
    columns = [Column("variable"), Column("r", numbers.bounded), Column("p", numbers.p_value)]
    rows = [Row({"variable": context.label(name), "r": pair.r, "p": _p(context, pair)}) for name, pair in pairs.items()]
    return TidyTable("correlations", columns, rows)
