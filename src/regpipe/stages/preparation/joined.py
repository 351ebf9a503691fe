"""The columns that other files add to the rows of the data file."""

from regpipe.data.joining.join import Added, added_to, joined_table
from regpipe.data.table import RawTable
from regpipe.study.schema import Analysis


def run(table: RawTable, joined_tables: list[RawTable], *, joining: Analysis) -> Added:
    return added_to(joined_table(table, joined_tables, joining))
