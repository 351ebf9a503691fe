"""Saves each case's diagnostics, to seven digits."""

import numpy as np

from regpipe.data.export import case_columns, write_csv
from regpipe.workflow.task import Stored, Task


def main(task: Task) -> Stored:
    pipeline = task.pipeline()
    cases = pipeline.sample.cases
    once = np.flatnonzero(np.diff(cases.rows, prepend=-1))  # frequency weights repeat rows
    measures = pipeline.case_diagnostics.columns(pipeline.model.coding.names)
    columns = [(name, values[once].astype(np.float32)) for name, values in measures.items()]
    write_csv(task.output("cases.csv"), [*case_columns(cases.take(once)), *columns])
    return {}
