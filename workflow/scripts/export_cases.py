"""Saves each case's diagnostics, to seven digits."""

import numpy as np

from regpipe.data.sample.export import case_columns, write_csv
from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    pipeline = task.pipeline()
    cases, measures = pipeline.sample.cases, pipeline.case_diagnostics.columns(pipeline.model.coding.names)
    del pipeline  # writing is slow, and need not hold the design meanwhile
    once = np.flatnonzero(np.diff(cases.rows, prepend=-1))  # frequency weights repeat rows
    columns = [(name, measures.pop(name).astype(np.float32)[once]) for name in list(measures)]
    write_csv(task.output("cases.csv"), [*case_columns(cases.take(once)), *columns])
    return {}
