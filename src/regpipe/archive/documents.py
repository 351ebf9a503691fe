"""Comparing an archive's reports, tables and figures with those of a rerun."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pypdfium2 import PdfiumError

from regpipe.archive import tables
from regpipe.archive.contents import Contents, contents
from regpipe.render.fonts import unusual_characters

_PAGE = "results/report.html"
_REPORTS = ("results/report.pdf", _PAGE, "results/report.docx")
_UNREADABLE = (
    ValueError,
    KeyError,
    OSError,
    csv.Error,
    SyntaxError,
    zipfile.BadZipFile,
    PdfiumError,
    Image.DecompressionBombError,
)
# Processors round differently, so pictures are compared by the grey of small squares.
_BLOCK = 10
_SHADE = 6


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # differences that have an innocent explanation at hand


@dataclass(frozen=True)
class Documents:
    archived: dict[str, Callable[[], bytes]]
    fresh: dict[str, Path]
    results: Any  # the archive's results.json, already found right
    versions: set[str]  # of the software on either side, which the reports print
    has_same_libraries: bool

    def word_for_word(self) -> Findings:
        """For an archive of this very code, with regpipe's own wording."""
        findings = Findings()
        for name in self.archived:
            if name not in self.fresh:
                findings.faults.append(f"{name} is not among the files of a rerun")
        findings.faults += [f"{name} is missing" for name in self.fresh if name not in self.archived]
        for name, old, new in self._differing():
            if not new:
                continue
            if self._holds_cases(name):
                findings.faults += tables.different_cases(name, old, new)
            elif "/figures/" in name and not name.endswith(".png"):
                self._drawn_otherwise(findings).append(f"{name} is drawn otherwise")
            else:
                seen = self._readable(name, old, findings)
                if seen:
                    self._compare_contents(name, seen, contents(name, new), findings)
        return findings

    def number_by_number(self, *, has_templates: bool) -> Findings:
        """Where the wording may rightly differ. An author's own templates may also print numbers of their own."""
        findings = Findings()
        untraced = findings.doubts if has_templates else findings.faults
        for name, old, new in self._differing():
            if self._holds_cases(name):
                findings.faults += tables.different_cases(name, old, new)
                continue
            seen = None if "/figures/" in name else self._readable(name, old, findings)
            if seen is None:
                continue
            if name.endswith(".csv"):
                findings.faults += [f"{name}: {fault}" for fault in tables.different_cells(old, new)]
            untraced += [f"{name}: {fault}" for fault in self._untraced(name, seen.text)]
        return findings

    def _differing(self) -> Iterator[tuple[str, bytes, bytes]]:
        """Each archived file that a rerun does not give byte for byte. One that it does not make is empty there."""
        for name, read in self.archived.items():
            old = read()
            new = self.fresh[name].read_bytes() if name in self.fresh else b""
            if old != new:
                yield name, old, new

    @staticmethod
    def _holds_cases(name: str) -> bool:
        return name.endswith(".csv") and "/tables/" not in name

    @staticmethod
    def _readable(name: str, content: bytes, findings: Findings) -> Contents | None:
        try:
            seen = contents(name, content)
            for picture in seen.pictures:
                picture.load()
        except _UNREADABLE:
            findings.faults.append(f"{name} cannot be read")
            return None
        return seen

    def _drawn_otherwise(self, findings: Findings) -> list[str]:
        return findings.faults if self._draws_alike else findings.doubts

    @cached_property
    def _draws_alike(self) -> bool:
        """Other libraries draw other pixels, and scripts that regpipe has no font for depend on the computer's."""
        return self.has_same_libraries and not unusual_characters([self._fresh_text])

    def _compare_contents(self, name: str, old: Contents, new: Contents, findings: Findings) -> None:
        # Where a PDF breaks a table across pages it repeats the header, and it may break a word at any hyphen.
        ignored = self.versions | (self._header_words if name.endswith(".pdf") else set())
        before = _run_together(old.text, ignored)
        after = _run_together(new.text, ignored)
        if before != after:
            first_difference = next(i for i, (a, b) in enumerate(zip_longest(before, after)) if a != b)
            start = max(0, first_difference - 20)
            findings.faults.append(f"{name} reads {before[start : start + 50]!r} for {after[start : start + 50]!r}")
        elif len(old.pictures) != len(new.pictures) or not all(map(_look_alike, old.pictures, new.pictures)):
            self._drawn_otherwise(findings).append(f"{name} shows another figure")

    @cached_property
    def _header_words(self) -> set[str]:
        headers = (next(tables.rows_of(file.read_bytes())) for name, file in self.fresh.items() if "/tables/" in name)
        words = {word.rstrip(":,.") for header in headers for cell in header for word in cell.split()}
        return {word for word in words if not tables.NUMBER.fullmatch(word)}

    @cached_property
    def _fresh_text(self) -> str:
        report = next((name for name in reversed(_REPORTS) if name in self.fresh), None)
        names = [name for name in self.fresh if name == report or "/tables/" in name or name.endswith(".txt")]
        if _PAGE in self.fresh and report != _PAGE:  # it also has the styles
            names.append(_PAGE)
        return " ".join(contents(name, self.fresh[name].read_bytes()).text for name in names)

    @cached_property
    def _known_numbers(self) -> np.ndarray:
        stored = np.abs([0.0, *_numbers_in(self.results)])
        tiny = stored[(stored > 0) & (stored < 1e-4)]
        mantissas = tiny / 10 ** np.floor(np.log10(tiny))
        # With the pieces of each DOI, which a PDF may break across lines.
        printed = list(map(float, _decimals(self._fresh_text) + tables.NUMBER.findall(self._fresh_text)))
        return np.sort(np.concatenate([stored, 100 * stored, mantissas, printed, [np.inf]]))

    def _untraced(self, name: str, text: str) -> Iterator[str]:
        """Each number must be a rounding of some result, and each table's rows must be those of its CSV file."""
        numbers = _decimals(text)
        for number in dict.fromkeys(numbers):
            if number not in self.versions and not self._rounds_a_result(number):
                yield f"{number} is no number of the study"
        if name not in _REPORTS:
            return
        in_order = f" {' '.join(numbers)} "
        for table, read in self.archived.items():
            if "/tables/" in table and any(f" {run} " not in in_order for run in tables.number_runs(read())):
                yield f"it does not hold the rows of {table}"

    def _rounds_a_result(self, number: str) -> bool:
        margin = 0.5001 * 10.0 ** -len(number.partition(".")[2])
        next_known = self._known_numbers[np.searchsorted(self._known_numbers, float(number) - margin)]
        return bool(next_known <= float(number) + margin)


def _run_together(text: str, ignored: set[str]) -> str:
    return "".join(word for word in text.split() if word.rstrip(",.") not in ignored)


def _decimals(text: str) -> list[str]:
    text = re.sub(r"doi\.org/\S+", " ", text)
    return tables.NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))


def _numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, dict):
        yield from _numbers_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _numbers_in(item)
    elif isinstance(value, int | float):
        yield value


def _look_alike(old: Image.Image, new: Image.Image) -> bool:
    if old.size != new.size:
        return False
    before, after = (np.asarray(picture.convert("L").reduce(_BLOCK), int) for picture in (old, new))
    return bool(np.abs(before - after).max() <= _SHADE)
