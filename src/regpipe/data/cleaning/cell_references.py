"""A value in a study file given by where it stands in the data, so that a published study need not quote it."""

import re
from collections.abc import Callable
from typing import Any

from regpipe.data.table import RawColumn, RawTable, cell_text
from regpipe.names import fold, tidy
from regpipe.study.schema import Analysis, DataSpec, ScaleSpec, VariableSpec

_REFERENCE = re.compile(r"(?:letters (\d+) to (\d+) of )?cell R([1-9]\d*)C([1-9]\d*) of (.+)")
VALUE_KEYS = ("missing_codes", "replace", "recode", "levels")


def reference(file: str, row: int, column: int, letters: range | None = None) -> str:
    """Takes positions from 0. `letters` are counted in the folded text."""
    cell = f"cell R{row + 1}C{column + 1} of {file}"
    return cell if letters is None else f"letters {letters.start + 1} to {letters.stop} of {cell}"


def filled_in(value: str, table: RawTable) -> str:
    """A reference to a file that is not in the table stays as it is, and so matches nothing."""
    found = _REFERENCE.fullmatch(value)
    if not found:
        return value
    row = int(found[3]) - 1
    position = int(found[4]) - 1
    if found[5] != table.reading.file:
        text = tidy(_joined_text(table, found[5], row, position))
    elif row < table.rows and position < len(table.columns):
        text = tidy(_text_at(table.columns[position], row))
    else:
        return value
    if found[1]:
        text = fold(text)[int(found[1]) - 1 : int(found[2])]
    return text or value


def with_cells_filled_in(study: Analysis, table: RawTable) -> Analysis:
    def filled(value: str | None) -> str | None:
        return value and filled_in(value, table)

    variables = {name: _changed(spec, filled) for name, spec in study.variables.items()}
    scales = {name: _changed(spec, filled) for name, spec in study.scales.items()}
    return study.model_copy(update={"data": _changed(study.data, filled), "variables": variables, "scales": scales})


def _joined_text(table: RawTable, file: str, row: int, position: int) -> str:
    """Takes the row and position that the cell has in the joined file."""
    columns = [column for column in table.columns if column.source and column.source.name == file]
    source = columns[0].source if columns else None
    if source is None or position not in source.positions or row not in source.rows:
        return ""
    return _text_at(columns[source.positions.index(position)], int((source.rows == row).argmax()))


def _text_at(column: RawColumn, row: int) -> str:
    text = None if column.texts is None else column.texts[row].as_py()
    if text:
        return text
    return "" if column.numbers is None else cell_text(float(column.numbers[row]))


def _changed(spec: DataSpec | VariableSpec | ScaleSpec, change: Callable[[Any], Any]) -> Any:
    updates: dict[str, Any] = {}
    for key in VALUE_KEYS:
        values = getattr(spec, key, None)
        if not values:
            continue
        if isinstance(values, list):
            updates[key] = [change(value) for value in values]
        else:
            updates[key] = {change(old): change(new) for old, new in values.items()}
    return spec.model_copy(update=updates) if updates else spec
