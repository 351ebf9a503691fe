"""CSV and TSV. Python's csv module examines the first rows and explains faults; pyarrow reads the body."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chardet
import pyarrow as pa
import pyarrow.csv as arrow_csv

from regpipe import limits
from regpipe.data import arrays
from regpipe.data.readers.headers import ROWS_EXAMINED, Layout, find_layout
from regpipe.data.readers.size import check_size
from regpipe.data.records import Reading, is_guarded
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


class _Row(NamedTuple):
    line: int  # on which it starts
    cells: list[str]
    end: int  # in characters


class _Records:
    """The rows of a text that are not blank lines."""

    def __init__(self, text: str, delimiter: str, *, strict: bool = False) -> None:
        self._end = 0
        self.next_line = 1
        self._reader = csv.reader(self._lines(text), delimiter=delimiter, skipinitialspace=True, strict=strict)

    def _lines(self, text: str) -> Iterator[str]:
        for line in _LINE.finditer(text):
            self._end = line.end()
            yield line[0]

    def __iter__(self) -> Iterator[_Row]:
        for cells in self._reader:
            line = self.next_line
            self.next_line = self._reader.line_num + 1
            if len(cells) > 1 or "".join(cells).strip():
                yield _Row(line, cells, self._end)


def read(file: Path, options: FileOptions, _codebook: Path | None) -> RawTable:
    text, encoding = _decode(file, options)
    stated = re.match(r'"?sep=(.)"?(?=\n)', text)
    if stated:
        text = text[stated.end() :]
    delimiter = _delimiter(text, options.delimiter or (stated[1] if stated else None))
    head = list(islice(_Records(text, delimiter), ROWS_EXAMINED + (options.header_row or 0)))
    header = None if options.header_row is None else sum(row.line < options.header_row for row in head)
    layout = find_layout([row.cells for row in head], header, options)
    start = head[layout.first_data_row - 1].end
    first_rows = head[layout.first_data_row :]
    names, metadata = _fitted_to_body(layout, [row.cells for row in first_rows], text[start : start + 1])
    _refuse_short_header(file.name, len(names), first_rows)
    check_size(file.name, 0, len(names), limits.DATA_CELLS)
    unparsed = _Body(file.name, text, start=start, delimiter=delimiter, width=len(names))
    del text  # a large file should not be in memory twice
    body = unparsed.parse()
    columns = [
        RawColumn(name, texts=texts, metadata=about) for name, texts, about in zip(names, body, metadata, strict=True)
    ]
    reading = Reading(
        format="TSV" if delimiter == "\t" else "CSV",
        encoding=encoding,
        delimiter=delimiter,
        header_row=head[layout.header].line,
        export=layout.export,
        label_row=head[layout.header + 1].line if layout.has_label_row else None,
    )
    return RawTable(columns, len(body[0]), reading)


def _decode(file: Path, options: FileOptions) -> tuple[str, str]:
    data = file.read_bytes()
    encoding = options.encoding or _likeliest(data, _WESTERN + _OTHERS if is_guarded(options) else _WESTERN)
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


def _refuse_short_header(file: str, names: int, body: list[_Row]) -> None:
    width = _shared_width([row.cells for row in body])
    if len(body) > 1 and width is not None and width > names:
        raise refusal(
            f"Line {body[0].line} of {quote(file)} and those after it have {width} fields, but the header has only "
            f"{names} names, so it is not clear which column is which. Add the missing name. If the numbers have "
            "decimal commas, save the file with semicolons between its fields."
        )


def _shared_width(rows: list[list[str]]) -> int | None:
    """If all that are not empty have the same."""
    widths = {len(row) for row in rows if any(row)}
    return widths.pop() if len(widths) == 1 else None


def _delimiter(text: str, stated: str | None) -> str:
    if stated is not None:
        delimiter = _NAMED_DELIMITERS.get(stated.lower(), stated)
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\n\r\0':
            raise refusal('delimiter must be one character, such as ";", or the word tab.', "data", "delimiter")
        return delimiter

    def evenness(delimiter: str) -> float:
        widths = [len(row.cells) for row in islice(_Records(text[:2_000_000], delimiter), ROWS_EXAMINED)]
        width, count = Counter(widths).most_common(1)[0] if widths else (1, 0)
        return count / len(widths) if width > 1 else 0

    best = max(_DELIMITERS, key=evenness)
    if evenness(best):
        return best
    return " " if evenness(" ") > 0.9 else ","


def _fitted_to_body(layout: Layout, body: list[list[str]], first_character: str) -> tuple[list[str], list[Metadata]]:
    """Allows for a separator that ends only the header or only the rows, and for R's quoted row names."""
    names = layout.names
    metadata = layout.metadata
    width = _shared_width(body) or len(names)
    if width < len(names) and not any(names[width:]):
        return names[:width], metadata[:width]
    if width == len(names) + 1 and not any(row[-1] for row in body):
        return [*names, ""], [*metadata, Metadata()]
    if width == len(names) + 1 and first_character == '"' and all(row[0].isdigit() for row in body):
        return ["", *names], [Metadata(), *metadata]
    return names, metadata


class _Body:
    def __init__(self, name: str, text: str, *, start: int, delimiter: str, width: int) -> None:
        self.name = name
        self.delimiter = delimiter
        self.width = width
        self.lines_above = text.count("\n", 0, start)
        self.data = text.encode()
        self.start = len(text[:start].encode())

    def parse(self) -> list[pa.Array]:
        if not _NOT_BLANK.search(self.data, self.start):
            return [arrays.from_texts([])] * self.width
        has_quotes = self.data.find(b'"', self.start) >= 0
        is_padded = self.delimiter == " " or (has_quotes and f'{self.delimiter} "'.encode() in self.data)
        try:
            if is_padded:
                columns = self._with_arrow(self._rewritten(), has_quotes)
            else:
                columns = self._with_arrow(memoryview(self.data)[self.start :], has_quotes)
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

    def _checked_rows(self) -> Iterator[list[str]]:
        records = _Records(self.data[self.start :].decode(), self.delimiter, strict=True)
        try:
            for row in records:
                if len(row.cells) == self.width:
                    yield row.cells
                elif any(cell.strip() for cell in row.cells):
                    raise self._ragged(row)
        except csv.Error:
            raise refusal(
                f"Line {self.lines_above + records.next_line} of {quote(self.name)} has a quotation mark that is "
                "never closed, or text after a closing one. Correct that line."
            ) from None

    def _ragged(self, row: _Row) -> StudyError:
        fields = "1 field" if len(row.cells) == 1 else f"{len(row.cells)} fields"
        return refusal(
            f"Line {self.lines_above + row.line} of {quote(self.name)} has {fields} "
            f"where the header has {self.width}, so its values cannot be trusted. "
            f"It starts {quote(self.delimiter.join(row.cells)[:40])}. Correct or delete that line. If the header was "
            "misread, set header_row or delimiter under data."
        )
