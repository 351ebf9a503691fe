"""Predicts new cases and saves them as CSV."""

from dataclasses import replace

from regpipe.data.sample.export import case_columns, write_csv
from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    pipeline = task.pipeline()
    predictions, predicted = pipeline.predictions, pipeline.predicted
    if task.study.case_data:
        numbers = [(name, getattr(predicted, name)) for name in ("fit", "ci_low", "ci_high", "pi_low", "pi_high")]
        flag = ("extrapolated", predicted.extrapolated.astype(int))
        write_csv(task.output("predictions.csv"), [*case_columns(pipeline.cases_to_predict.cases), *numbers, flag])
    elif predictions and isinstance(pipeline.spec.predict, str):
        predictions = replace(predictions, first=[])
    return {"predictions": predictions}
