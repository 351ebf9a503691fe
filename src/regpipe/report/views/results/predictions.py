"""The predictions for new cases."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, Span, TidyTable, Word
from regpipe.stages.analyses.predictions import Prediction

_MOST_FROM_A_FILE = 20
_MOST_LISTED = 100


@dataclass(frozen=True)
class View:
    outcome: str
    level: str  # of confidence, as in 95%
    case_count: int
    skipped_count: int  # the rows of their file that were excluded or incomplete
    extrapolated_count: int
    shown_count: int  # the cases in the table
    omits_cases: bool  # whether there are more than those
    predictions: TidyTable | None  # none where no case may be shown
    has_precision_weights: bool
    outcome_is_transformed: bool
    flags_by_leverage: bool  # whether some case in the table is an extrapolation by its leverage alone


def build(context: FitContext) -> View | None:
    predictions = context.results.predictions
    if predictions is None:
        return None
    spec = context.results.spec
    most = _MOST_FROM_A_FILE if isinstance(spec.predict, str) else _MOST_LISTED
    shown = predictions.first[:most]
    return View(
        outcome=context.outcome,
        level=context.level,
        case_count=predictions.count,
        skipped_count=predictions.skipped,
        extrapolated_count=predictions.extrapolated,
        shown_count=len(shown),
        omits_cases=len(shown) < predictions.count,
        predictions=_table(context, shown) if shown else None,
        has_precision_weights=spec.weight_kind == "precision",
        outcome_is_transformed=bool(context.formula.outcome.transform),
        flags_by_leverage=any(case.high_leverage and not case.outside_range for case in shown),
    )


def _table(context: FitContext, shown: list[Prediction]) -> TidyTable:
    style = numbers.style_for([context.fit.rmse or 1])
    columns = [
        Column("case"),
        Column("predicted", style),
        Column("interval", style, header=context.interval_header),
        Column("prediction_interval", style),
    ]
    if context.formula.outcome.transform:
        raw_style = numbers.style_for(case.in_raw_units[0] for case in shown if case.in_raw_units)
        columns.append(Column("raw", raw_style))
        columns.append(Column("raw_interval", raw_style, header=Word("prediction_interval")))
    columns.append(Column("extrapolation"))
    rows: list[Row | Span] = []
    for case in shown:
        if case.values:
            rows.append(Span(_described(context, case.values)))
        rows.append(_row(context, case))
    return TidyTable("predictions", columns, rows)


def _described(context: FitContext, values: dict[str, float | str]) -> Markup:
    """A case that the study file lists, as in "age = 30, sex = f"."""
    settings = []
    for variable, value in values.items():
        shown = value if isinstance(value, str) else numbers.exact(value)
        settings.append(Markup("{} = {}").format(context.label(variable), shown))
    return Markup(", ").join(settings)


def _row(context: FitContext, case: Prediction) -> Row:
    values: dict[str, Any] = {
        "case": None if case.values else case.case,
        "predicted": case.fit,
        "interval": (case.ci_low, case.ci_high),
        "prediction_interval": (case.pi_low, case.pi_high),
        "extrapolation": _extrapolation(context, case),
    }
    if case.in_raw_units:
        predicted, low, high = case.in_raw_units
        values |= {"raw": predicted, "raw_interval": (low, high)}
    return Row(values)


def _extrapolation(context: FitContext, case: Prediction) -> Word:
    if case.outside_range:
        return Word("outside_range", (context.labels(case.outside_range),))
    return Word("by_leverage" if case.high_leverage else "within_range")
