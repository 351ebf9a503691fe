"""A join keeps every row of the main file, in its order, and adds the other file's columns after its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.entries.survey_tools import marked_as_tests
from regpipe.data.joining.keys import Keys, codes_that_are_nobody, keys_of
from regpipe.data.joining.matching import NO_ROW, match_rows
from regpipe.data.readers.size import check_size
from regpipe.data.records import Join, Reading
from regpipe.data.table import RawColumn, RawTable, Source
from regpipe.errors import Problems, StudyError, refusal
from regpipe.names import fold, listing, near_match, quote, tidy
from regpipe.study.schema import Analysis, JoinSpec


@dataclass(frozen=True)
class Added:
    """What joins add to a table. It is stored apart, so that the main file's columns are stored once."""

    columns: list[RawColumn]
    joins: tuple[Join, ...]


class NoMatchError(StudyError):
    """The two files have no key in common."""


def joined_table(table: RawTable, others: Sequence[RawTable] | None, study: Analysis) -> RawTable:
    """The study's data file with each of its joins. `others` are their files, as read."""
    for number, other in enumerate(others or ()):
        problems = Problems()
        with problems.gather("data", "join", number):
            table = join_one(table, other, study, number)
        problems.raise_any()
    return table


def added_to(table: RawTable) -> Added:
    return Added([column for column in table.columns if column.source], table.reading.joins)


def extended(table: RawTable, added: Added | None) -> RawTable:
    if added is None:
        return table
    reading = replace(table.reading, joins=table.reading.joins + added.joins)
    return replace(table, columns=table.columns + added.columns, reading=reading)


def names_to_match(study: Analysis, spec: JoinSpec) -> list[str]:
    """In the main file."""
    if not (spec.on or study.data.id):
        raise refusal("A join needs a column to match rows by. Set id under data, or on under the join.")
    names = spec.on or [study.data.id or ""]
    if spec.key and len(spec.key) != len(names):
        raise refusal(
            f"The join matches {listing(list(map(quote, spec.key)))} to {listing(list(map(quote, names)))}. "
            "List as many columns under on as under key, in the same order."
        )
    return names


def join_one(table: RawTable, other: RawTable, study: Analysis, number: int) -> RawTable:
    spec = study.data.join[number]
    name = _distinct_name(other.reading, spec, study)
    catalogue = Catalogue(study, table)
    names = [catalogue.require(typed) for typed in names_to_match(study, spec)]
    on = [catalogue.column(known) for known in names]
    key_positions = _key_positions(catalogue, names, other, spec, name)
    key = [other.columns[position] for position in key_positions]

    codes = [_missing_codes(catalogue, known) for known in names]
    is_test = _test_responses(other, study, name)
    main_keys = keys_of(on, codes)
    other_keys = keys_of(key, codes).without(is_test)
    matches = match_rows(main_keys, other_keys, spec.repeated, name)
    matched_rows = matches.rows[matches.rows != NO_ROW]
    if not len(matched_rows):
        main_side = _side(table.reading.file, on, main_keys)
        other_side = _side(name, key, other_keys)
        fix = "Name columns that hold the same keys: on for the first file, and key for the second."
        raise NoMatchError(*refusal(f"No row matches: {main_side}, but {other_side}. {fix}").problems)

    twice = [at for at, ours in zip(key_positions, on, strict=True) if fold(other.columns[at].name) == fold(ours.name)]
    positions = tuple(position for position in range(len(other.columns)) if position not in twice)
    check_size(f"{table.reading.file} with {name}", table.rows, len(table.columns) + len(positions), limits.DATA_CELLS)
    columns = _taken(other, Source(name, other.reading, matches.rows, positions), spec.suffix)
    headers = [column.name for at, column in zip(positions, columns, strict=True) if at not in key_positions]
    record = Join(
        name=name,
        reading=other.reading,
        on=tuple(column.name for column in on),
        key=tuple(column.name for column in key),
        suffix=spec.suffix,
        matched=len(matched_rows),
        loosely_matched=matches.loose,
        unmatched=table.reading.rows - len(matched_rows),
        unused=other.reading.rows - int(np.count_nonzero(np.bincount(matched_rows))),
        test_responses=int(is_test.sum()),
        repeats=matches.passed_over,
        kept=spec.repeated if matches.passed_over else None,
        headers=tuple(header for header in headers if header and not catalogue.positions(header)),
    )
    return extended(table, Added(columns, (record,)))


def _distinct_name(reading: Reading, spec: JoinSpec, study: Analysis) -> str:
    """Two sheets of a workbook, or files in two folders, may have one name."""
    path = PureWindowsPath(spec.path)  # which takes either kind of slash
    paths = [PureWindowsPath(study.data.path), *(PureWindowsPath(join.path) for join in study.data.join)]
    if reading.sheet and paths.count(path) > 1:
        return f"sheet {reading.sheet} of {reading.file}"
    if path.parent.name and any(other.name == path.name and other != path for other in paths):
        return f"{path.parent.name}/{reading.file}"
    return reading.file


def _key_positions(main: Catalogue, on: list[str], other: RawTable, spec: JoinSpec, name: str) -> list[int]:
    """Without `key`, a column goes by any name that its `on` column has."""
    catalogue = Catalogue(main.study, other)
    positions = []
    for part, known in enumerate(on):
        typed = spec.key[part] if spec.key else known
        headers = [typed, main.spec(typed).column or typed]
        if not spec.key:
            headers.append(main.column(known).name)
        positions.append(_key_position(catalogue, headers, name))
    return positions


def _key_position(catalogue: Catalogue, headers: list[str], name: str) -> int:
    columns = catalogue.table.columns
    found = next(filter(None, map(catalogue.positions, headers)), None)
    if found is None:
        present = [column.name for column in columns if column.name]
        hint = near_match(headers[0], present) or f" Its columns are {listing(list(map(quote, present)), 8)}."
        raise refusal(f"{quote(name)} has no column {quote(headers[0])} to match by. Name it under key.{hint}")
    if len(found) > 1:
        raise refusal(
            f"{quote(name)} has the header {quote(headers[0])} more than once. "
            f"Choose one in the join, as in key: column {found[0] + 1}"
        )
    if fault := columns[found[0]].metadata.fault:
        raise refusal(f"{quote(headers[0])} of {quote(name)} cannot be read: {fault}.")
    return found[0]


def _missing_codes(catalogue: Catalogue, name: str) -> list[str]:
    data = catalogue.study.data
    is_id = data.id is not None and catalogue.position(name) in catalogue.positions(_header(catalogue, data.id))
    return codes_that_are_nobody(catalogue.column(name), data.missing_codes) if is_id else data.missing_codes


def _header(catalogue: Catalogue, name: str) -> str:
    return catalogue.spec(catalogue.lookup(name) or name).column or name


def _test_responses(other: RawTable, study: Analysis, name: str) -> np.ndarray:
    is_test = np.zeros(other.rows, bool)
    if study.data.test_responses == "keep" or not other.reading.is_guarded:
        return is_test
    for marked in marked_as_tests(other):
        is_test |= marked.rows
    if study.data.test_responses is None and is_test.sum() > other.reading.rows / 2:
        raise refusal(
            f"{quote(name)} marks {is_test.sum():,} of its {other.reading.rows:,} rows as previews, tests or spam. "
            "Under data, set test_responses: exclude if that is right, or test_responses: keep to use them."
        )
    return is_test


def _side(file: str, columns: list[RawColumn], keys: Keys) -> str:
    headers = listing([quote(column.name) for column in columns])
    examples = keys.examples()
    held = f"keys such as {listing(examples)}" if examples else "no keys"
    return f"{quote(file)} has {held} in {headers}"


def _taken(other: RawTable, source: Source, suffix: str | None) -> list[RawColumn]:
    """Of a packed column, only the indices are copied."""
    is_unmatched = source.rows == NO_ROW
    rows_or_null = pc.cast(arrays.from_numbers(np.where(is_unmatched, np.nan, source.rows)), pa.int32())
    columns = []
    for position in source.positions:
        column = other.columns[position]
        numbers = None if column.numbers is None else np.where(is_unmatched, np.nan, column.numbers[source.rows])
        texts = None if column.texts is None else column.texts.take(rows_or_null)
        taken = replace(column, numbers=numbers, texts=texts, source=source)
        columns.append(_with_suffix(taken, suffix) if suffix and column.name else taken)
    return columns


def _with_suffix(column: RawColumn, suffix: str) -> RawColumn:
    """The label too, or a report would call both waves of a question the same."""
    label = column.metadata.label and f"{column.metadata.label.removesuffix(':')} ({suffix.strip('_.-() ')})"
    aliases = tuple(alias + suffix for alias in column.metadata.aliases)
    return replace(
        column, name=tidy(column.name + suffix), metadata=replace(column.metadata, label=label, aliases=aliases)
    )
