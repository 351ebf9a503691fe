"""Joining a file that a model validates on or predicts for. It may hold other people, or the joined columns already."""

from collections.abc import Sequence
from dataclasses import replace

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.joining.join import NoMatchError, join_one, joined_table, names_to_match
from regpipe.data.records import Join
from regpipe.data.table import RawTable
from regpipe.names import fold, quote
from regpipe.study.schema import Analysis


def joined_second_table(
    table: RawTable, path: str, others: Sequence[RawTable] | None, study: Analysis, joins: Sequence[Join]
) -> RawTable:
    """`joins` are those of the study's own file. One that does not apply here adds nothing, so its rules stay idle."""
    if path == study.data.path:
        return joined_table(table, others, study)
    for number, (other, join) in enumerate(zip(others or (), joins, strict=True)):
        obstacle = _obstacle(Catalogue(study, table), names_to_match(study, study.data.join[number]), join)
        if obstacle is None:
            try:
                table = join_one(table, other, study, number)
            except NoMatchError:
                obstacle = "the two files have no key in common"
        if obstacle:
            hint = f" It is not taken from {quote(join.name)}, because {obstacle}. Add the column to this file."
            table = replace(table, not_joined=table.not_joined | dict.fromkeys(map(fold, join.headers), hint))
    return table


def _obstacle(catalogue: Catalogue, on: list[str], join: Join) -> str | None:
    for header in join.headers:
        if catalogue.positions(header):
            return f"this file has its own {quote(header)}, and so is taken to be joined already"
    for name in on:
        if not catalogue.has_column(name):
            return f"this file has no {quote(name)} to match by"
    return None
