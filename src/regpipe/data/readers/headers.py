"""Finding the header among the first rows of a sheet or text file, and the label rows that survey tools add."""

import itertools
import re
from dataclasses import dataclass, replace

from regpipe.data.readers.label_row import NUMBER_LIKE, described_by, is_label_row
from regpipe.data.readers.question_codes import coded_questions
from regpipe.data.records import is_guarded
from regpipe.data.table import Metadata
from regpipe.errors import refusal
from regpipe.names import as_number, fold, tidy
from regpipe.study.schema import FileOptions

ROWS_EXAMINED = 60
_PLAIN_ANSWER = ("", "response", "open-ended response")
_QUALTRICS_COLUMNS = {"startdate", "enddate", "responseid", "duration(inseconds)"}  # labelled with their names


@dataclass(frozen=True)
class Layout:
    header: int  # positions among the rows given
    first_data_row: int
    names: list[str]
    metadata: list[Metadata]
    export: str | None = None
    has_label_row: bool = False


def find_layout(rows: list[list[str]], stated_header: int | None, options: FileOptions) -> Layout:
    rows = [[tidy(cell) for cell in row] for row in rows]
    if stated_header is not None and stated_header >= len(rows):
        raise refusal("header_row is past the end of the file.", "data", "header_row")
    if not any(map(any, rows)):
        raise refusal("The file has no column names and no data in its first rows.")
    header = _find_header(rows) if stated_header is None else stated_header
    if stated_header is None and is_guarded(options):
        header = _names_over_numbers(rows, header)
    names = rows[header]
    second = _cells_of(rows, header + 1, len(names))
    third = _cells_of(rows, header + 2, len(names))
    plain = Layout(header, first_data_row=header + 1, names=names, metadata=coded_questions(names))
    if _is_import_ids(second):
        return replace(plain, first_data_row=header + 2, export="Qualtrics")
    if _is_import_ids(third) or _is_qualtrics_labels(names, second):
        is_legacy = names[0] == "V1"
        metadata = [Metadata(label, aliases=(label,) if is_legacy else ()) for label in second]
        header_rows = 3 if _is_import_ids(third) else 2
        return replace(plain, first_data_row=header + header_rows, metadata=metadata, export="Qualtrics")
    if _is_surveymonkey(names, second):
        names, metadata = _surveymonkey_columns(names, second)
        return replace(plain, first_data_row=header + 2, names=names, metadata=metadata, export="SurveyMonkey")
    has_labels = options.label_row
    if has_labels is None:
        has_labels = is_guarded(options) and not options.codebook and is_label_row(second, rows[header + 2 :])
    if has_labels and header + 1 < len(rows):
        return replace(plain, first_data_row=header + 2, metadata=list(map(described_by, second)), has_label_row=True)
    return plain


def _cells_of(rows: list[list[str]], position: int, width: int) -> list[str]:
    """So many cells of a row, which may be short or absent."""
    cells = rows[position][:width] if position < len(rows) else []
    return cells + [""] * (width - len(cells))


def _names_over_numbers(rows: list[list[str]], header: int) -> int:
    """Columns may be named 2019 and 2020. A row like those below it is data, whose names are short or absent."""
    cells = [cell for cell in rows[header] if cell]
    if not all(map(NUMBER_LIKE.fullmatch, cells)) and not any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in cells):
        return header
    above = [cell for cell in rows[header - 1] if cell] if header else []
    if len(above) > 1 and not any(map(NUMBER_LIKE.fullmatch, above)):
        return header - 1
    numbers = [as_number(cell) for cell in cells]
    if None not in numbers and any(later <= earlier for earlier, later in itertools.pairwise(filter(None, numbers))):
        raise refusal(
            "The file's first row holds numbers, not column names. Add a row of names above it or, if those are the "
            "names, set header_row under data."
        )
    return header


def _find_header(rows: list[list[str]]) -> int:
    """The first row of words that spans the table. Titles and export details above it are narrower."""
    for position, (row, below) in enumerate(itertools.pairwise(rows)):
        if _is_surveymonkey(row, below):
            return position
    filled = [{i for i, cell in enumerate(row) if cell} for row in rows]
    used = set().union(*filled)
    # The first column may be an unnamed index, and is where a title stands.
    spans = [len(cells - {min(used)}) if len(used) > 1 else len(cells) for cells in filled]
    wide = [position for position, span in enumerate(spans) if span > max(spans) / 2]
    first_with_numbers = next((i for i in wide if any(map(NUMBER_LIKE.fullmatch, rows[i]))), len(rows))
    widest_above = max(spans[:first_with_numbers], default=0)
    if widest_above <= max(spans) / 2 and (widest_above < 2 or spans[first_with_numbers] == max(spans)):
        return first_with_numbers  # names such as 2019 and 2020
    return next(position for position, span in enumerate(spans) if span >= 0.75 * widest_above)


def _is_import_ids(row: list[str]) -> bool:
    return any(re.match(r"\{.ImportId.:", cell) for cell in row)


def _squeezed(text: str) -> str:
    return re.sub(r"[ _]", "", fold(text))


def _is_qualtrics_labels(names: list[str], second: list[str]) -> bool:
    if names[0] == "V1" and second[0] == "ResponseID":
        return True
    repeated = {
        _squeezed(name) for name, label in zip(names, second, strict=True) if _squeezed(name) == _squeezed(label)
    }
    return bool(repeated & _QUALTRICS_COLUMNS)


def _is_surveymonkey(names: list[str], second: list[str]) -> bool:
    if not names or not names[0] or not any(second) or second[0]:
        return False
    has_numbers = any(map(NUMBER_LIKE.fullmatch, second))
    says_response = any(cell in ("Response", "Open-Ended Response") for cell in second)
    return says_response or (_squeezed(names[0]) == "respondentid" and not has_numbers and not all(names))


def _surveymonkey_columns(questions: list[str], options: list[str]) -> tuple[list[str], list[Metadata]]:
    """A question with several columns is written over its first one only."""
    names = []
    metadata = []
    question = ""
    for heading, option in zip(questions, options, strict=True):
        question = heading or question
        if fold(option) in _PLAIN_ANSWER:
            names.append(heading)
            metadata.append(Metadata())
        else:
            names.append(f"{question} - {option}")
            metadata.append(Metadata(option, aliases=(option, heading) if heading else (option,)))
    return names, metadata
