"""How well the model predicts cases that it was not fitted to."""

from dataclasses import dataclass

from regpipe.inference.records import Unavailable
from regpipe.models.fit import Fit
from regpipe.report import numbers
from regpipe.report.context import FitContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.resampling.validation import Accuracy


@dataclass(frozen=True)
class LeftOut:
    """Each case predicted from all the others."""

    r2: float
    press: float
    is_negative: bool  # whether that R² is


@dataclass(frozen=True)
class CrossValidation:
    folds: int | None
    lost_folds: int | None  # those that could not be predicted
    r2: float


@dataclass(frozen=True)
class SecondSample:
    n: int
    r2: float


@dataclass(frozen=True)
class View:
    outcome: str
    has_intercept: bool
    is_clustered: bool
    seed: int
    r2: float  # as fitted
    mean_absolute_error: float
    left_out: LeftOut | None
    no_left_out_reason: str | None
    cross_validation: CrossValidation | None
    no_cross_validation_reason: str | None  # only where the study asks for it
    second_sample: SecondSample | None
    errors: TidyTable | None  # with cross-validation or a second sample


def build(context: FitContext) -> View | None:
    fit = context.fit
    validation = context.results.others["validation"]
    is_wanted = context.options.full or validation or context.results.spec.power
    if not is_wanted or fit.perfect:
        return None
    attempted = validation.cross_validation if validation else None
    folded = attempted if isinstance(attempted, Accuracy) else None
    second = validation.second_sample if validation else None
    return View(
        outcome=context.outcome,
        has_intercept=context.formula.intercept,
        is_clustered=bool(context.described.recipe.cluster),
        seed=context.options.seed,
        r2=fit.r2,
        mean_absolute_error=fit.mae,
        left_out=_left_out(fit),
        no_left_out_reason=fit.reasons.get("press"),
        cross_validation=CrossValidation(folded.folds, folded.lost_folds, folded.r2) if folded else None,
        no_cross_validation_reason=attempted.reason if isinstance(attempted, Unavailable) else None,
        second_sample=SecondSample(second.n, second.r2) if second else None,
        errors=_table(fit, folded, second) if folded or second else None,
    )


def _left_out(fit: Fit) -> LeftOut | None:
    if not numbers.known(fit.press):
        return None
    return LeftOut(r2=fit.predicted_r2, press=fit.press, is_negative=fit.predicted_r2 < 0)


def _table(fit: Fit, folded: Accuracy | None, second: Accuracy | None) -> TidyTable:
    columns = [
        Column("cases"),
        Column("n", numbers.count),
        Column("r2", numbers.share),
        Column("rmse", numbers.amount),
        Column("mae", numbers.amount),
    ]
    accuracies: dict[str, Fit | Accuracy | None] = {"sample": fit, "folds": folded, "second": second}
    rows = [
        Row({"cases": Word(cases), "n": accuracy.n, "r2": accuracy.r2, "rmse": accuracy.rmse, "mae": accuracy.mae})
        for cases, accuracy in accuracies.items()
        if accuracy
    ]
    return TidyTable("validation", columns, rows)
