"""A table of the report as CSV."""

import csv
import io
from itertools import zip_longest

from regpipe.names import inert
from regpipe.report.document import Column, Table, Text, plain_text

_BYTE_ORDER_MARK = "\ufeff"  # by which Excel knows UTF-8


def table_csv(table: Table) -> str:
    """As printed, but with numbers that a spreadsheet can read."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(_header(column) for column in table.columns)
    for row in table.rows:
        writer.writerow(_field(cell or (), column.numeric) for cell, column in zip_longest(row.cells, table.columns))
    return _BYTE_ORDER_MARK + output.getvalue()


def _header(column: Column) -> str:
    return ": ".join(_field(text, numeric=False) for text in (column.group, column.header) if text)


def _field(cell: Text, numeric: bool) -> str:
    text = plain_text(cell).replace("−", "-")
    if numeric:
        text = text.replace(" × 10", "e").replace(", ", "; ").replace(",", "").replace("—", "")
    return inert(text)
