"""The refusal of a table that is too large, made before its cells are built where the format allows."""

from regpipe import limits
from regpipe.errors import refusal
from regpipe.names import quote


def check_size(name: str, rows: int, columns: int, most_cells: int) -> None:
    if columns > limits.COLUMNS:
        raise refusal(f"{quote(name)} has {columns:,} columns; the limit is {limits.COLUMNS:,}. Export fewer.")
    if rows * columns > most_cells:
        raise refusal(
            f"{quote(name)} spans {rows:,} rows and {columns:,} columns; the limit is {most_cells:,} cells. "
            "Export only the columns that the study uses."
        )
