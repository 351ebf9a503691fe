"""Several fits in one table: up to three stand side by side, and more stand one below the other."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from regpipe.models.fit import Fit
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, Span, TidyTable, Word

_MOST_ABREAST = 3

# The rows under the coefficients: the key of a word, and the cell of a fit.
Foot = dict[str, Callable[[Fit], str]]


def side_by_side(
    context: FitContext, name: str, headed_fits: Sequence[tuple[str | Word, Fit]], *, criteria: bool = False
) -> TidyTable:
    """`criteria` ends it with what models are chosen by, in place of the number of cases."""
    fits = [fit for _, fit in headed_fits]
    style = numbers.style_for_estimates(estimate for fit in fits for estimate in fit.coefficients.values())
    coefficients = list(dict.fromkeys(coefficient for fit in fits for coefficient in fit.coefficients))
    foot = _foot(fits[0], criteria)
    columns = [Column("predictor")]
    rows: list[Row | Span] = []
    if len(fits) <= _MOST_ABREAST:
        for position, (heading, _) in enumerate(headed_fits):
            columns += _columns(position, style, heading)
        rows += map(Row, _values(context, fits, coefficients, foot))
    else:
        columns += _columns(0, style, heading="")
        for heading, fit in headed_fits:
            present = [coefficient for coefficient in coefficients if coefficient in fit.coefficients]
            rows.append(Span(heading))
            rows += [Row(values, indented=True) for values in _values(context, [fit], present, foot)]
    return TidyTable(name, columns, rows)


def _foot(first: Fit, criteria: bool) -> Foot:
    foot: Foot = {"r2": lambda fit: numbers.share(fit.r2), "adjusted_r2": lambda fit: numbers.share(fit.adj_r2)}
    if not criteria:
        return foot | {"n": lambda fit: numbers.count(fit.n)}
    foot["predicted_r2"] = lambda fit: numbers.share(fit.predicted_r2)
    if numbers.known(first.step_aic):
        foot["aic"] = lambda fit: numbers.fixed(fit.step_aic)
    return foot


def _columns(position: int, style: numbers.Style, heading: str | Word) -> list[Column]:
    return [
        Column(f"b{position}", style, Word("b"), heading),
        Column(f"se{position}", style, Word("se"), heading),
        Column(f"p{position}", numbers.p_value, Word("p"), heading),
    ]


def _values(context: FitContext, fits: list[Fit], coefficients: list[str], foot: Foot) -> Iterator[dict[str, Any]]:
    for coefficient in coefficients:
        values: dict[str, Any] = {"predictor": context.label(coefficient)}
        for position, fit in enumerate(fits):
            if estimate := fit.coefficients.get(coefficient):
                values |= {f"b{position}": estimate.b, f"se{position}": estimate.se, f"p{position}": estimate.p}
        yield values
    for word, cell in foot.items():
        yield {"predictor": Word(word)} | {f"b{position}": cell(fit) for position, fit in enumerate(fits)}
