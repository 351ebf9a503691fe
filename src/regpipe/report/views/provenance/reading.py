"""How the data file was read, and the values that cleaning changed."""

from collections import defaultdict
from dataclasses import dataclass, replace

from regpipe.data.records import Changes, Join, Reading
from regpipe.report.assemble import StudyContext
from regpipe.report.tidy import Column, Row, TidyTable, Word
from regpipe.study.schema import DataSpec

_MOST_COLUMNS = 150
_MOST_CODES = 12
_MOST_RECODES = 30


@dataclass(frozen=True)
class Recoding:
    columns: list[str]  # those that share it
    pairs: list[tuple[str, str | None]]  # an answer and its new value; none is missing
    withheld: int  # the write-ins that are not listed


@dataclass(frozen=True)
class ChangedColumn:
    missing_codes: list[tuple[str, int]]  # each with its number of rows
    replaced: int
    out_of_range: int
    merged: dict[str, list[str]]  # the other spellings of each level


@dataclass(frozen=True)
class _File:
    file: str
    format: str
    sheet: str | None
    other_sheets: list[str]
    encoding: str | None
    delimiter: str | None
    row_count: int
    column_count: int
    header_row: int | None
    survey_tool: str | None  # whose extra header rows became labels
    empty_rows: int
    label_row: int | None
    file_weight: str | None  # the weight of an SPSS file, under `file_weight: ignore`
    read_as: str | None  # the release whose reading is repeated


@dataclass(frozen=True)
class JoinedFile(_File):
    key: list[str]  # its columns that rows were matched by
    on: list[str]  # and those that they were matched to
    suffix: str | None


@dataclass(frozen=True)
class View(_File):
    joined: list[JoinedFile]
    id_column: str | None  # only with `identify: reports`
    number_styles: dict[str, list[str]]  # the columns, by a key of words.number_styles
    recodings: list[Recoding]
    changed: TidyTable | None
    codes_found: set[str]  # the missing codes of all columns, with […] for write-ins
    columns_changed: int
    columns_shown: int | None  # where the table cannot show them all


def build(context: StudyContext) -> View:
    reading = context.provenance.reading
    data = context.front.data
    changes = _changes(context)
    changed = {name: column for name, column in changes.items() if _has_changed_values(column)}
    return View(
        **vars(_file(reading, data)),
        joined=[_joined_file(join, data) for join in reading.joins],
        id_column=data.id if context.front.identify == "reports" else None,
        number_styles=_number_styles(changes, list(context.words["number_styles"])),
        recodings=_recodings(changes),
        changed=_table(changed) if changed else None,
        codes_found={code for column in changed.values() for code in column.missing_codes},
        columns_changed=len(changed),
        columns_shown=_MOST_COLUMNS if len(changed) > _MOST_COLUMNS else None,
    )


def _file(reading: Reading, data: DataSpec) -> _File:
    return _File(
        file=reading.file,
        format=reading.format,
        sheet=reading.sheet,
        other_sheets=list(reading.other_sheets),
        encoding=_encoding_name(reading.encoding) if reading.encoding else None,
        delimiter=reading.delimiter,
        row_count=reading.rows,
        column_count=reading.columns,
        header_row=reading.header_row,
        survey_tool=reading.export,
        empty_rows=reading.empty_rows,
        label_row=reading.label_row,
        file_weight=reading.weight if data.file_weight else None,
        read_as=reading.read_as,
    )


def _joined_file(join: Join, data: DataSpec) -> JoinedFile:
    file = _file(join.reading, data)
    if not file.sheet:  # which tells files of one name apart
        file = replace(file, file=join.name)
    return JoinedFile(**vars(file), key=list(join.key), on=list(join.on), suffix=join.suffix)


def _changes(context: StudyContext) -> dict[str, Changes]:
    """Of each column, as the first model that uses it counts them."""
    changes: dict[str, Changes] = {}
    for section in reversed(context.sections):
        changes |= section.changes
    return changes


def _has_changed_values(column: Changes) -> bool:
    return bool(column.missing_codes or column.replaced or column.out_of_range or column.merged)


def _encoding_name(codec: str) -> str:
    return codec.upper().replace("-SIG", "").replace("WINDOWS", "Windows")


def _number_styles(changes: dict[str, Changes], styles: list[str]) -> dict[str, list[str]]:
    columns = {style: [name for name, column in changes.items() if style in column.number_style] for style in styles}
    return {style: names for style, names in columns.items() if names}


def _recodings(changes: dict[str, Changes]) -> list[Recoding]:
    sharing = defaultdict(list)
    for name, column in changes.items():
        if column.recode:
            sharing[frozenset(column.recode.items())].append(name)
    recodings = []
    for names in sharing.values():
        first = changes[names[0]]
        pairs = list(first.recode.items())[:_MOST_RECODES]
        recodings.append(Recoding(names, pairs, withheld=first.withheld_recodes))
    return recodings


def _table(changed: dict[str, Changes]) -> TidyTable:
    rows = [
        Row({"column": name, "change": Word("changes_to", (_changed_column(column),))})
        for name, column in list(changed.items())[:_MOST_COLUMNS]
    ]
    return TidyTable("changes", [Column("column"), Column("change")], rows)


def _changed_column(column: Changes) -> ChangedColumn:
    codes = list(column.missing_codes.items())[:_MOST_CODES]
    return ChangedColumn(
        missing_codes=[(_with_true_minus(code), rows) for code, rows in codes],
        replaced=column.replaced,
        out_of_range=column.out_of_range,
        merged=column.merged,
    )


def _with_true_minus(code: str) -> str:
    return "−" + code[1:] if code.startswith("-") else code
