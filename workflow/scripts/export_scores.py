"""Saves the rows that no rule excludes, scored, and marks those that were analysed."""

import numpy as np

from regpipe.data.sample.export import case_columns, variable_column, write_csv
from regpipe.engine.task import Stored, Task


def main(task: Task) -> Stored:
    scored = task.load("score")["scored"]
    analysed = np.zeros(len(scored.eligible), np.int8)
    analysed[scored.analysed] = 1
    variables = [(name, variable_column(variable)) for name, variable in scored.eligible.variables.items()]
    write_csv(task.output("scored.csv"), [*case_columns(scored.eligible.cases), *variables, ("analysed", analysed)])
    return {}
