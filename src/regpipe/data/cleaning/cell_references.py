"""A value in a study file given by where it stands in the data, so that a published study need not quote it."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from regpipe.data.table import RawTable, cell_text
from regpipe.names import tidy
from regpipe.study.schema import Analysis, DataSpec, ScaleSpec, VariableSpec

_REFERENCE = re.compile(r"cell R([1-9]\d*)C([1-9]\d*) of (.+)")
VALUE_KEYS = ("missing_codes", "replace", "recode", "levels")


def reference(file: str, row: int, column: int) -> str:
    """Takes positions from 0."""
    return f"cell R{row + 1}C{column + 1} of {file}"


def with_cells_filled_in(study: Analysis, table: RawTable) -> Analysis:
    """A reference to another file stays as it is, and so matches nothing."""

    def filled(value: Any) -> Any:
        found = _REFERENCE.fullmatch(value or "")
        if not found or found[3] != table.reading.file:
            return value
        row, position = int(found[1]) - 1, int(found[2]) - 1
        if row >= table.rows or position >= len(table.columns):
            return value
        column = table.columns[position].take(np.array([row]))
        text = None if column.texts is None else column.texts[0].as_py()
        return tidy(text or ("" if column.numbers is None else cell_text(float(column.numbers[0])))) or value

    variables = {name: _changed(spec, filled) for name, spec in study.variables.items()}
    scales = {name: _changed(spec, filled) for name, spec in study.scales.items()}
    return study.model_copy(update={"data": _changed(study.data, filled), "variables": variables, "scales": scales})


def _changed(spec: DataSpec | VariableSpec | ScaleSpec, change: Callable[[Any], Any]) -> Any:
    updates: dict[str, Any] = {}
    for key in (key for key in VALUE_KEYS if getattr(spec, key, None)):
        values = getattr(spec, key)
        is_list = isinstance(values, list)
        updates[key] = list(map(change, values)) if is_list else {change(k): change(v) for k, v in values.items()}
    return spec.model_copy(update=updates) if updates else spec
