"""CSV and TSV. Python's csv module examines the first rows and explains faults; pyarrow reads the body."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import pyarrow as pa
import pyarrow.csv as arrow_csv

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.readers.headers import ROWS_EXAMINED, Layout, find_layout
from regpipe.data.readers.size import check_size
from regpipe.data.records import Reading
from regpipe.data.table import Metadata, RawColumn, RawTable
from regpipe.errors import StudyError, refusal
from regpipe.names import quote
from regpipe.study.schema import FileOptions

# Unicode, and what Excel saves as CSV around the world. Each further encoding is one more to mistake for these.
_WESTERN = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_OTHERS = [
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp874",
    "cp932",
    "cp949",
    "gb18030",
    "big5hkscs",
]
_HEAD_START: dict[str | None, float] = {"Windows-1252": 0.015}  # a lone £ or ñ fits other encodings as well
_TO_END_OF_CELL = re.compile(rb"[\x80-\xff][^,;\t\r\n]*")
_WORDS_BEFORE = re.compile(rb"[A-Za-z ]*\Z")
_DELIMITERS = "\t;|,"  # in order of preference, as commas also occur inside numbers
_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_NOT_BLANK = re.compile(rb"\S")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

csv.field_size_limit(2**31 - 1)


class _Records:
    """The rows of a text that are not blank lines, with the line on which each starts."""

    def __init__(self, text: str, delimiter: str, *, strict: bool = False) -> None:
        self.end = 0  # of the row last given, in characters
        self.next_line = 1
        self._reader = csv.reader(self._lines(text), delimiter=delimiter, skipinitialspace=True, strict=strict)

    def _lines(self, text: str) -> Iterator[str]:
        for line in _LINE.finditer(text):
            self.end = line.end()
            yield line[0]

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        for row in self._reader:
            line, self.next_line = self.next_line, self._reader.line_num + 1
            if len(row) > 1 or "".join(row).strip():
                yield line, row


def read(file: Path, options: FileOptions, _codebook: Path | None) -> RawTable:
    text, encoding = _decode(file, options)
    stated = re.match(r'"?sep=(.)"?(?=\n)', text)
    if stated:
        text = text[stated.end() :]
    delimiter = _delimiter(text, options.delimiter or (stated[1] if stated else None))
    records = _Records(text, delimiter)
    head = [(line, row, records.end) for line, row in islice(records, ROWS_EXAMINED + (options.header_row or 0))]
    lines, rows = [line for line, _, _ in head], [row for _, row, _ in head]
    header = None if options.header_row is None else sum(line < options.header_row for line in lines)
    layout = find_layout(rows, header, options)
    start = head[layout.first_data_row - 1][2]
    names, metadata = _fitted_to_body(layout, rows[layout.first_data_row :], text[start : start + 1])
    _refuse_short_header(file.name, len(names), head[layout.first_data_row :])
    check_size(file.name, 0, len(names), limits.DATA_CELLS)
    unparsed = _Body(file.name, text, start, delimiter, len(names))
    del text, records  # a large file should not be in memory twice
    body = unparsed.parse()
    columns = [RawColumn(name, None, cells, about) for name, cells, about in zip(names, body, metadata, strict=True)]
    kind = "TSV" if delimiter == "\t" else "CSV"
    reading = Reading(kind, encoding, delimiter, header_row=lines[layout.header], export=layout.export)
    if layout.has_label_row:
        reading = replace(reading, label_row=lines[layout.header + 1])
    return RawTable(columns, len(body[0]), reading)


def _decode(file: Path, options: FileOptions) -> tuple[str, str]:
    data = file.read_bytes()
    encoding = options.encoding or _likeliest(data, _WESTERN if options.read_as else _WESTERN + _OTHERS)
    try:
        text = data.decode(encoding or "utf-8")
    except (UnicodeError, LookupError):
        raise refusal(
            f"{quote(file.name)} is not {encoding or 'plain'} text. If it is a workbook, give it its true extension. "
            "Otherwise save it as CSV UTF-8, or name its encoding under data, as in encoding: windows-1251"
        ) from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").removesuffix("\x1a"), encoding or "utf-8"


def _likeliest(data: bytes, encodings: list[str]) -> str | None:
    guesses = chardet.detect_all(_telling_text(data), ignore_threshold=True, include_encodings=encodings)
    return max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"], 0))["encoding"]


def _telling_text(data: bytes) -> bytes:
    """Numbers are the same in every encoding but UTF-16, and would drown the few words that tell them apart."""
    if b"\0" in data[:100] or data.isascii():
        return data
    pieces = []
    for found in islice(_TO_END_OF_CELL.finditer(data), 5000):
        before = _WORDS_BEFORE.findall(data, max(0, found.start() - 20), found.start())[0]
        pieces.append(before + found[0])
    return b" ".join(dict.fromkeys(pieces))


def _refuse_short_header(file: str, names: int, body: list[tuple[int, list[str], int]]) -> None:
    widths = {len(row) for _, row, _ in body if any(row)}
    if len(body) > 1 and len(widths) == 1 and (width := widths.pop()) > names:
        raise refusal(
            f"Line {body[0][0]} of {quote(file)} and those after it have {width} fields, but the header has only "
            f"{names} names, so it is not clear which column is which. Add the missing name. If the numbers have "
            "decimal commas, save the file with semicolons between its fields."
        )


def _delimiter(text: str, stated: str | None) -> str:
    if stated is not None:
        delimiter = _NAMED_DELIMITERS.get(stated.lower(), stated)
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\n\r\0':
            raise refusal('delimiter must be one character, such as ";", or the word tab.', "data", "delimiter")
        return delimiter

    def evenness(delimiter: str) -> float:
        widths = [len(row) for _, row in islice(_Records(text[:2_000_000], delimiter), ROWS_EXAMINED)]
        width, count = Counter(widths).most_common(1)[0] if widths else (1, 0)
        return count / len(widths) if width > 1 else 0

    best = max(_DELIMITERS, key=evenness)
    return best if evenness(best) else " " if evenness(" ") > 0.9 else ","


def _fitted_to_body(layout: Layout, body: list[list[str]], first_character: str) -> tuple[list[str], list[Metadata]]:
    """Allows for a separator that ends only the header or only the rows, and for R's quoted row names."""
    names, metadata = layout.names, layout.metadata
    widths = {len(row) for row in body if any(row)}
    width = widths.pop() if len(widths) == 1 else len(names)
    if width < len(names) and not any(names[width:]):
        return names[:width], metadata[:width]
    if width == len(names) + 1 and not any(row[-1] for row in body):
        return [*names, ""], [*metadata, Metadata()]
    if width == len(names) + 1 and first_character == '"' and all(row[0].isdigit() for row in body):
        return ["", *names], [Metadata(), *metadata]
    return names, metadata


class _Body:
    def __init__(self, name: str, text: str, start: int, delimiter: str, width: int) -> None:
        self.name, self.delimiter, self.width = name, delimiter, width
        self.lines_above = text.count("\n", 0, start)
        self.data, self.start = text.encode(), len(text[:start].encode())

    def parse(self) -> list[pa.Array]:
        if not _NOT_BLANK.search(self.data, self.start):
            return [arrays.from_texts([])] * self.width
        has_quotes = self.data.find(b'"', self.start) >= 0
        is_padded = self.delimiter == " " or (has_quotes and f'{self.delimiter} "'.encode() in self.data)
        try:
            columns = self._with_arrow(
                self._rewritten() if is_padded else memoryview(self.data)[self.start :], has_quotes
            )
        except pa.ArrowInvalid:
            columns = self._with_arrow(self._rewritten(), has_quotes)
        # An unclosed quote swallows the lines after it without any error from pyarrow.
        if has_quotes and len(columns[0]) < self.data.count(b"\n", self.start, len(self.data) - 1) + 1:
            for _ in self._checked_rows():
                pass
        self.data = b""
        with ThreadPoolExecutor(min(4, pa.cpu_count())) as threads:
            return list(threads.map(lambda column: arrays.packed(column.combine_chunks()), columns))

    def _with_arrow(self, data: bytes | memoryview, has_quotes: bool) -> list[pa.ChunkedArray]:
        names = [str(i) for i in range(self.width)]
        return arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=names, block_size=max(2**21, 4096 * self.width)),
            arrow_csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=has_quotes),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=["", " "],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        ).columns

    def _rewritten(self) -> bytes:
        """The same rows in the strict form that pyarrow needs."""
        plain = io.StringIO()
        csv.writer(plain, delimiter=self.delimiter, lineterminator="\n").writerows(self._checked_rows())
        return plain.getvalue().encode()

    def _checked_rows(self) -> Iterator[list[Any]]:
        records = _Records(self.data[self.start :].decode(), self.delimiter, strict=True)
        try:
            for line, row in records:
                if len(row) == self.width:
                    yield row
                elif any(cell.strip() for cell in row):
                    raise self._ragged(line, row)
        except csv.Error:
            raise refusal(
                f"Line {self.lines_above + records.next_line} of {quote(self.name)} has a quotation mark that is "
                "never closed, or text after a closing one. Correct that line."
            ) from None

    def _ragged(self, line: int, row: list[str]) -> StudyError:
        return refusal(
            f"Line {self.lines_above + line} of {quote(self.name)} has {len(row)} "
            f"field{'s' * (len(row) != 1)} where the header has {self.width}, so its values cannot be trusted. "
            f"It starts {quote(self.delimiter.join(row)[:40])}. Correct or delete that line. If the header was "
            "misread, set header_row or delimiter under data."
        )
