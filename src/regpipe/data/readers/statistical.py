"""SPSS, Stata and SAS files, with the labels and missing codes that they declare."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyreadstat

from regpipe import limits
from regpipe.data.readers.size import check_size
from regpipe.data.readers.spss_weight import weight_variable
from regpipe.data.records import Reading, is_guarded
from regpipe.data.table import Metadata, RawTable, cell_text, column_from_cells
from regpipe.errors import refusal
from regpipe.names import quote, tidy
from regpipe.study.schema import FileOptions

_FORMATS: dict[str, tuple[str, Any]] = {
    ".sav": ("SPSS", pyreadstat.read_sav),
    ".zsav": ("SPSS", pyreadstat.read_sav),
    ".por": ("SPSS", pyreadstat.read_por),
    ".dta": ("Stata", pyreadstat.read_dta),
    ".sas7bdat": ("SAS", pyreadstat.read_sas7bdat),
    ".xpt": ("SAS", pyreadstat.read_xport),
}


def read(file: Path, options: FileOptions, codebook: Path | None) -> RawTable:
    program, reader = _FORMATS[file.suffix.lower()]
    settings: dict[str, Any] = {"output_format": "dict"}
    if reader is pyreadstat.read_sav:  # so that the report can say which codes were missing
        settings["user_missing"] = True
    if options.encoding and reader is not pyreadstat.read_por:
        settings["encoding"] = options.encoding
    try:
        _, about = reader(file, metadataonly=True, **settings)
        check_size(file.name, about.number_rows or 0, about.number_columns, limits.PACKAGED_CELLS)
        numeric = [name for name, kind in about.readstat_variable_types.items() if kind != "string"]
        data = _readable_cells(partial(reader, file, **settings), about.column_names, set(numeric))
        formats = about
        if codebook and codebook.suffix.lower() == ".sas7bcat":
            _, formats = pyreadstat.read_sas7bcat(codebook, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise refusal(
            f"{quote(file.name)} cannot be read as {program} data ({error}). Save it again from {program}, "
            "or name its encoding under data."
        ) from None
    rows = len(next(iter(data.values()), []))
    columns = []
    for name in about.column_names:
        metadata = _metadata(name, about, formats)
        if name not in data:
            fault = f"its text is not in the file's encoding. Convert it to Unicode in {program}, and save it again"
            metadata = replace(metadata, fault=fault)
        columns.append(column_from_cells(name, data.get(name, [None] * rows), metadata))
    weight = weight_variable(file, numeric) if program == "SPSS" and is_guarded(options) else None
    return RawTable(columns, rows, Reading(program, weight=weight))


def _readable_cells(read: Callable[..., Any], names: list[str], numeric: set[str]) -> dict[str, list[Any]]:
    """A fault in one column of text, which perhaps nobody uses, costs that column alone."""
    try:
        try:
            return dict(read(usecols=names)[0])
        except OverflowError:  # a duration or a date outside the calendar
            return dict(read(usecols=names, disable_datetime_conversion=True)[0])
    except (pyreadstat.ReadstatError, UnicodeError):
        if numeric.issuperset(names):
            raise
    if len(names) == 1:
        return {}
    half = len(names) // 2
    return _readable_cells(read, names[:half], numeric) | _readable_cells(read, names[half:], numeric)


def _metadata(name: str, about: Any, formats: Any) -> Metadata:
    labels = formats.value_labels.get(about.variable_to_label.get(name), {})
    missing = [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, [])]
    return Metadata(
        label=tidy(about.column_names_to_labels.get(name) or ""),
        value_labels={tidy(cell_text(code)): tidy(label) for code, label in labels.items() if tidy(label)},
        missing_values=[cell_text(low) for low, high in missing if low == high],
        missing_ranges=[(low, high) for low, high in missing if low != high],
    )
