"""Excel and OpenDocument workbooks."""

import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from regpipe import limits
from regpipe.data.readers import merged_cells
from regpipe.data.readers.headers import ROWS_EXAMINED, find_layout
from regpipe.data.readers.size import check_size
from regpipe.data.records import Reading, is_guarded
from regpipe.data.table import RawTable, cell_text, column_from_cells
from regpipe.errors import refusal
from regpipe.names import listing, matches, quote
from regpipe.study.schema import FileOptions


def read(file: Path, options: FileOptions, _codebook: Path | None) -> RawTable:
    _check_unpacked_size(file)
    try:
        with CalamineWorkbook.from_path(file) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            sheet = _chosen_sheet(book, names, options.sheet)
            check_size(file.name, sheet.height, sheet.width, limits.PACKAGED_CELLS)
            rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
            # Finding merged cells reads the sheet again.
            merged = _merged_ranges(book, file, sheet.name, options) if any(None in row for row in rows) else []
    except PasswordError:
        raise refusal(f"{quote(file.name)} has a password. Save a copy without one.") from None
    except CalamineError as error:
        raise refusal(
            f"{quote(file.name)} cannot be read as a workbook ({error}). Copy the table to a new workbook."
        ) from None
    rows_above, columns_before = sheet.start or (0, 0)
    header = None if options.header_row is None else max(0, options.header_row - 1 - rows_above)
    head = [list(map(cell_text, row)) for row in rows[: ROWS_EXAMINED + (header or 0)]]
    layout = find_layout(head, header, options)
    body = rows[layout.first_data_row :]
    body_top = rows_above + layout.first_data_row
    for (top, left), (bottom, right) in merged:
        first = (top - body_top, left - columns_before)
        last = (bottom - body_top, right - columns_before)
        merged_cells.fill(body, (first, last))
    columns = [
        column_from_cells(name, [row[i] for row in body], metadata)
        for i, (name, metadata) in enumerate(zip(layout.names, layout.metadata, strict=True))
    ]
    reading = Reading(
        "OpenDocument" if file.suffix.lower() == ".ods" else "Excel",
        sheet=sheet.name,
        other_sheets=tuple(name for name in names if name != sheet.name),
        header_row=rows_above + layout.header + 1,
        export=layout.export,
        label_row=rows_above + layout.header + 2 if layout.has_label_row else None,
    )
    return RawTable(columns, len(body), reading)


def _merged_ranges(book: CalamineWorkbook, file: Path, sheet: str, options: FileOptions) -> list[merged_cells.Range]:
    if file.suffix.lower() == ".ods":
        return list(merged_cells.opendocument_ranges(file, sheet)) if is_guarded(options) else []
    ranges = book.get_sheet_by_name(sheet, load_merged_cells=True).merged_cell_ranges
    if is_guarded(options):
        return list(ranges)
    return [(first, last) for first, last in ranges if first[1] == last[1]]  # those within one column


def _check_unpacked_size(file: Path) -> None:
    if not zipfile.is_zipfile(file):
        return
    try:
        with zipfile.ZipFile(file) as packed:
            size = sum(member.file_size for member in packed.infolist())
    except zipfile.BadZipFile:
        return  # an .xls may hold a ZIP inside it; a damaged workbook is refused when opened
    most = limits.WORKBOOK_UNPACKED_BYTES
    if size > most:
        raise refusal(f"{quote(file.name)} unpacks to more than the limit of {most:,} bytes. Save it as CSV.")


def _chosen_sheet(book: CalamineWorkbook, names: list[str], stated: str | None) -> CalamineSheet:
    choices = listing([quote(name) for name in names], 20)
    if stated is not None:
        found = matches(stated, names) or [name for i, name in enumerate(names, 1) if str(i) == stated]
        if not found:
            raise refusal(f"The workbook has no sheet {quote(stated)}. It has {choices}.", "data", "sheet")
        return book.get_sheet_by_name(found[0], load_merged_cells=False)
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    filled = [sheet for sheet in sheets if sheet.height]
    # A sheet of notes is a column or a few lines. Between two tables, only the user can choose.
    tables = [sheet for sheet in filled if sheet.width > 1 and sheet.height > 3] or filled
    if not tables:
        raise refusal("Every sheet of the workbook is empty.")
    if len(tables) > 1:
        raise refusal(f"The workbook has the sheets {choices}. Name one under data, as in sheet: {tables[0].name}")
    return tables[0]
