"""Saves the rows that no rule excludes, scored, and marks those that were analysed."""

from pathlib import Path

import numpy as np

from regpipe.data.sample.export import case_columns, variable_column, write_csv
from regpipe.data.sample.score import Scored


def run(scored: Scored, *, csv: Path) -> None:
    analysed = np.zeros(len(scored.eligible), np.int8)
    analysed[scored.analysed] = 1
    variables = [(name, variable_column(variable)) for name, variable in scored.eligible.variables.items()]
    write_csv(csv, [*case_columns(scored.eligible.cases), *variables, ("analysed", analysed)])
