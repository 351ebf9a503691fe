"""Finding the columns that belong to one question, by their names and labels. What they hold is judged elsewhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby

from regpipe.draft.columns import ColumnGuess
from regpipe.draft.words import UNSPACED, is_listed, length_in_letters

_SHORTEST_QUESTION = 15
_MOST_MARKS = 20
_BRACKETED = re.compile(
    r"(\w+)\[\w+\]\. .* \[(.+)\]"  # LimeSurvey's codes, before the words
    r"|(.+?) ?\[(.+)\]"
    r"|(.+) \(choice=(.+)\)"  # REDCap
)
_ROW_FIRST = re.compile(r"\[(.+?)\] ?(.+)")  # LimeSurvey's labels in an SPSS file
_DASH = re.compile(r" [-–] |—")
_STOP = re.compile(r"[?？:：./(（]+ ?")
_CODED = re.compile(r"([^\W\d]\w{0,15}?)[_.]?(\d+)[.:)] .+")  # JS1. I like my job
_NUMBERED = re.compile(r"(.+?)[ _./]*(\d+(?:[_.]?(?:r|rev|reversed))?)", re.IGNORECASE)
_NUMBERED_WITHIN = re.compile(r"(.+?)[_.]?(\d+)[_.]?([^\W\d_]+\d?)")  # calm1_pre
_LETTERED = re.compile(r"(.*\d)([a-z])", re.IGNORECASE)
_AFTER_A_NUMBER = re.compile(r"[a-z]{1,2}\d+_?([^\W\d_]{2,})_?(\d+)", re.IGNORECASE)  # q12_calm1, q13_calm2
_SUFFIXED = re.compile(r"(.+)[_/]([^_/]+)")


class Shape(Enum):
    NUMBERED = auto()  # calm1, calm2, or q5a, q5b
    SUFFIXED = auto()  # buy_pecan, buy_walnut
    GRID = auto()  # a question, and then the words of each row
    NEIGHBOURS = auto()  # statements side by side, as Microsoft Forms exports a grid


_ENDINGS = {
    _CODED: Shape.NUMBERED,
    _LETTERED: Shape.NUMBERED,
    _NUMBERED: Shape.NUMBERED,
    _AFTER_A_NUMBER: Shape.NUMBERED,
    _SUFFIXED: Shape.SUFFIXED,
}


@dataclass(frozen=True)
class Battery:
    stem: str
    shape: Shape
    rows: dict[ColumnGuess, str]  # what sets each column apart from the others

    @property
    def columns(self) -> list[ColumnGuess]:
        return list(self.rows)

    @property
    def is_grid(self) -> bool:
        """Its headers or its labels start with one question."""
        if self.shape is Shape.GRID:
            return True
        starts = {guess.column.metadata.label[:_SHORTEST_QUESTION] for guess in self.rows}
        return len(starts) == 1 and len(starts.pop()) == _SHORTEST_QUESTION

    @property
    def is_one_question(self) -> bool:
        """So its rows offered the same answers. Q1 to Q9 are nine questions."""
        is_numbered = self.shape is Shape.NUMBERED and not self.says_nothing
        return is_numbered or self.is_grid

    @property
    def says_nothing(self) -> bool:
        """Its stem could number any columns."""
        return len(self.stem) == 1 or is_listed(self.stem, "scale.generic")

    def only(self, columns: list[ColumnGuess]) -> "Battery":
        return Battery(self.stem, self.shape, {guess: self.rows[guess] for guess in columns})


@dataclass(frozen=True)
class _Split:
    stem: str
    row: str
    shape: Shape


def find_batteries(columns: list[ColumnGuess]) -> list[Battery]:
    """Each column goes by the likeliest of its stems that another column has too."""
    named = [guess for guess in columns if guess.cells and guess.header == guess.column.name]
    splits = {guess: list(_splits(guess)) for guess in named}
    uses = Counter(stem for found in splits.values() for stem in {split.stem for split in found})
    by_stem: dict[str, dict[ColumnGuess, _Split]] = defaultdict(dict)
    for guess, found in splits.items():
        shared = [split for split in found if uses[split.stem] > 1]
        if shared:
            by_stem[shared[0].stem][guess] = shared[0]
    batteries = [_battery(stem, members) for stem, members in by_stem.items() if len(members) > 1]
    grouped = {guess for battery in batteries for guess in battery.rows}
    batteries += _neighbours([guess for guess in named if guess not in grouped and _is_statement(guess.header)])
    return sorted(batteries, key=lambda battery: battery.columns[0].position)


def _battery(stem: str, members: dict[ColumnGuess, _Split]) -> Battery:
    shape = Counter(split.shape for split in members.values()).most_common(1)[0][0]
    return Battery(stem, shape, {guess: split.row for guess, split in members.items()})


def _splits(guess: ColumnGuess) -> list[_Split]:
    """From the likeliest. A stem such as the v of v1 says less than a label does."""
    header = guess.header
    label = guess.column.metadata.label
    of_header = list(_splits_of_header(header, label))
    telling = [split for split in of_header if not is_listed(split.stem, "scale.generic")]
    generic = [] if _is_statement(header) else of_header
    return [*telling, *_splits_of_label(label), *generic]


def _splits_of_header(header: str, label: str) -> Iterator[_Split]:
    if label and header.endswith(f" - {label}"):  # SurveyMonkey's two rows of names
        yield _Split(header.removesuffix(f" - {label}"), label, Shape.GRID)
    yield from _at_brackets(header)
    yield from _at_marks(header, _DASH, shortest=1)
    if _is_statement(header):
        yield from _at_marks(header, _STOP, shortest=_SHORTEST_QUESTION)
    within = _NUMBERED_WITHIN.fullmatch(header)
    if within and is_listed(within[3], "scale.occasions"):
        yield _Split(f"{within[1]}_{within[3]}", within[2], Shape.NUMBERED)
    for pattern, shape in _ENDINGS.items():
        found = pattern.fullmatch(header)
        if found:
            yield _Split(found[1], found[2], shape)


def _splits_of_label(label: str) -> Iterator[_Split]:
    row_first = _ROW_FIRST.fullmatch(label)
    if row_first:
        yield _Split(row_first[2], row_first[1], Shape.GRID)
    yield from _at_brackets(label)
    yield from _at_marks(label, _DASH, shortest=_SHORTEST_QUESTION)
    yield from _at_marks(label, _STOP, shortest=_SHORTEST_QUESTION)


def _at_brackets(text: str) -> Iterator[_Split]:
    found = _BRACKETED.fullmatch(text)
    if found:
        question, row = filter(None, found.groups())
        yield _Split(question, row, Shape.GRID)


def _at_marks(text: str, marks: re.Pattern[str], *, shortest: int) -> Iterator[_Split]:
    """The longest stem first, as "Part 1 - Work - Pay" and "Part 1 - Home - Rent" are two questions."""
    for mark in reversed(list(marks.finditer(text))[:_MOST_MARKS]):
        stem = text[: mark.start()].strip()
        if length_in_letters(stem) >= shortest and mark.end() < len(text):
            yield _Split(stem, text[mark.end() :], Shape.GRID)


def _is_statement(header: str) -> bool:
    return header.count(" ") >= 2 or len(UNSPACED.findall(header)) >= 5


def _neighbours(columns: list[ColumnGuess]) -> Iterator[Battery]:
    for _, run in groupby(enumerate(columns), key=lambda counted: counted[1].position - counted[0]):
        rows = {guess: guess.header for _, guess in run}
        if len(rows) > 1:
            yield Battery("", Shape.NEIGHBOURS, rows)
