"""Saves every new case's prediction."""

from pathlib import Path

from regpipe.data.sample.export import case_columns, write_csv
from regpipe.models.prediction import Predicted
from regpipe.stages.preparation.new_cases import NewCases


def run(new_cases: NewCases, predicted: Predicted, *, csv: Path) -> None:
    numbers = [(name, getattr(predicted, name)) for name in ("fit", "ci_low", "ci_high", "pi_low", "pi_high")]
    flag = ("extrapolated", predicted.extrapolated.astype(int))
    write_csv(csv, [*case_columns(new_cases.sample.cases), *numbers, flag])
