"""What a table's cell should hold, and whether the printed text holds it."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

_NUMBER = r"-?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?"


@dataclass(frozen=True)
class Number:
    value: float
    least_decimals: int = 2
    pattern = _NUMBER

    def is_printed_as(self, text):
        if not re.fullmatch(_NUMBER, text) or not re.search(r"\d", text):
            return False
        printed = Decimal(text.replace(",", ""))
        if len(text.partition(".")[2]) < self.least_decimals:
            return False
        return Decimal(f"{self.value:.12g}").quantize(printed, ROUND_HALF_UP) == printed


@dataclass(frozen=True)
class P:
    value: float
    pattern = r"(?:[<>=] )?\.\d{3}"

    def is_printed_as(self, text):
        if self.value < 0.001:
            return text == "< .001"
        if self.value > 0.999:
            return text == "> .999"
        return Number(self.value, 3).is_printed_as(text.removeprefix("= "))


class Phrase:
    """Text with a number at each {}."""

    def __init__(self, template, *values):
        self._template = template
        self._values = [_as_cell(value) for value in values]

    def __repr__(self):
        return self._template.format(*self._values)

    def is_printed_as(self, text):
        pieces = map(re.escape, self._template.split("{}"))
        slots = [*(f"({value.pattern})" for value in self._values), ""]
        match = re.fullmatch("".join(piece + slot for piece, slot in zip(pieces, slots, strict=True)), text)
        if not match:
            return False
        return all(value.is_printed_as(shown) for value, shown in zip(self._values, match.groups(), strict=True))


@dataclass(frozen=True)
class Interval:
    low: float
    high: float

    def is_printed_as(self, text):
        return Phrase("[{}, {}]", self.low, self.high).is_printed_as(text.replace(";", ","))


class Clauses:
    """Clauses between semicolons. The first must be there, and any other that has a number must be among the rest."""

    def __init__(self, first, *others):
        self._first = first
        self._others = others

    def __repr__(self):
        return repr([self._first, *self._others])

    def is_printed_as(self, text):
        first, *others = text.split("; ")
        with_numbers = [clause for clause in others if re.search(r"\d", clause)]
        are_known = (any(holds(clause, phrase) for phrase in self._others) for clause in with_numbers)
        return holds(first, self._first) and all(are_known)


@dataclass(frozen=True)
class Either:
    choices: list

    def is_printed_as(self, text):
        return any(holds(text, choice) for choice in self.choices)


def _as_cell(expected):
    if isinstance(expected, int):
        return Number(expected, 0)
    return Number(expected) if isinstance(expected, float) else expected


def holds(text, expected):
    """A CSV has hyphens for minus signs, so all are compared as hyphens."""
    text = text.replace("−", "-")
    if isinstance(expected, str):
        return text == expected.replace("−", "-")
    return _as_cell(expected).is_printed_as(text)
