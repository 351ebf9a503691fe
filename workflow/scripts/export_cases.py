"""Saves each case's diagnostics, to seven digits."""

from pathlib import Path

import numpy as np

from regpipe.data.sample.export import case_columns, write_csv
from regpipe.data.sample.score import Scored
from regpipe.diagnostics.influence import case_diagnostics
from regpipe.models.model import Model


def run(model: Model, scored: Scored, *, csv: Path) -> None:
    cases = scored.sample.cases
    measures = case_diagnostics(model).columns(model.coding.names)
    once = np.flatnonzero(np.diff(cases.rows, prepend=-1))  # frequency weights repeat rows
    columns = [(name, measures.pop(name).astype(np.float32)[once]) for name in list(measures)]
    write_csv(csv, [*case_columns(cases.take(once)), *columns])
