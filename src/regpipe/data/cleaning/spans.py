"""Spans such as A1 to A5: columns in file order, or computed variables in the study file's."""

import re

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.readers.question_codes import question_codes
from regpipe.data.table import RawColumn, RawTable
from regpipe.errors import refusal
from regpipe.names import fold, listing, quote, tidy

_NUMBERED = re.compile(r"(.*\D)\d+")


def expand(catalogue: Catalogue, text: str) -> list[str]:
    """One name, or a span."""
    ends = None if catalogue.lookup(text) else re.fullmatch(r"(.+?) to (.+)", tidy(text), re.IGNORECASE)
    return span(catalogue, ends[1], ends[2]) if ends else [catalogue.require(text)]


def span(catalogue: Catalogue, first: str, last: str) -> list[str]:
    table = catalogue.table
    ends = [catalogue.require(first), catalogue.require(last)]
    if all(end in catalogue.study.compute for end in ends):
        computed = list(catalogue.study.compute)
        start, stop = sorted(map(computed.index, ends))
        names = headers = computed[start : stop + 1]
    else:
        start, stop = sorted(map(catalogue.position, ends))
        between = {position: table.columns[position] for position in range(start, stop + 1)}
        headers = [_header_in_its_file(table, column) for column in between.values() if column.name]
        short_ends = {catalogue.position(end): end for end in ends if _is_short_name(catalogue, end)}
        short_names = _short_names(catalogue) | short_ends if short_ends else {}
        names = [
            short_names.get(position) or _name_like(catalogue, first, position)
            for position, column in between.items()
            if column.name or (column.filled.any() and table.reading.is_guarded)
        ]
    strays = _of_another_stem(headers)
    if strays:
        raise refusal(
            f"{quote(f'{first} to {last}')} means every column between those two, so it takes in "
            f"{listing(list(map(quote, strays)), 3)}. List the items one by one."
        )
    return list(map(catalogue.require, names))


def _is_short_name(catalogue: Catalogue, name: str) -> bool:
    return bool(catalogue.spec(name).column) and catalogue.table.reading.is_read_as_today


def _short_names(catalogue: Catalogue) -> dict[int, str]:
    """The first of each column that has one, so that a span takes it with its missing codes and recode."""
    declared = reversed(catalogue.study.variables.items())
    found = {name: catalogue.positions(spec.column) for name, spec in declared if spec.column}
    return {positions[0]: name for name, positions in found.items() if len(positions) == 1}


def _header_in_its_file(table: RawTable, column: RawColumn) -> str:
    """Without the suffix of a join."""
    joins = [join for join in table.reading.joins if column.source and join.name == column.source.name]
    return column.name.removesuffix(joins[0].suffix or "") if joins else column.name


def _name_like(catalogue: Catalogue, typed: str, position: int) -> str:
    """A span between two questions' codes names the columns inside it by their codes too."""
    columns = catalogue.table.columns
    codes = [fold(code) for code in question_codes(columns[catalogue.position(catalogue.require(typed))].metadata)]
    names = [columns[position].name]
    if fold(typed) in codes:
        names = [*question_codes(columns[position].metadata)[codes.index(fold(typed)) :], *names]
    return next((name for name in names if catalogue.positions(name) == [position]), f"column {position + 1}")


def _of_another_stem(names: list[str]) -> list[str]:
    """Questionnaires often interleave their scales, as in A1, B1, A2, B2."""
    if not names:
        return []
    first = _NUMBERED.fullmatch(fold(names[0]))
    last = _NUMBERED.fullmatch(fold(names[-1]))
    if not (first and last and first[1] == last[1]):
        return []
    return [name for name in names if not re.match(rf"{re.escape(first[1])}\d", fold(name))]
