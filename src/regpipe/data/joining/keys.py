"""The keys of one file's rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.entries.cells import GAP_MARKS, identifiers
from regpipe.data.entries.survey_tools import PLACEHOLDERS
from regpipe.data.table import RawColumn
from regpipe.names import as_number, number_text, quote

_BETWEEN_PARTS = "\x1f"
_KEYS_EXAMINED = 1000
_LEAST_SHARE_OF_CODES = 0.9


@dataclass(frozen=True)
class Keys:
    texts: pa.Array  # by row; a key of several columns is one text
    is_usable: np.ndarray

    def without(self, rows: np.ndarray) -> "Keys":
        return Keys(self.texts, self.is_usable & ~rows)

    def quoted(self, row: int) -> str:
        return quote(self.texts[row].as_py().replace(_BETWEEN_PARTS, ", "))

    def examples(self) -> list[str]:
        rows = np.flatnonzero(self.is_usable)[:_KEYS_EXAMINED].tolist()
        return list(dict.fromkeys(map(self.quoted, rows)))[:3]


def keys_of(columns: Sequence[RawColumn], missing_codes: Sequence[Sequence[str]]) -> Keys:
    """Each column has missing codes of its own."""
    parts = [identifiers(column) for column in columns]
    is_usable = np.ones(len(parts[0]), bool)
    for column, part, codes in zip(columns, parts, missing_codes, strict=True):
        is_usable &= ~_is_gap(part, [*codes, *column.metadata.missing_values])
        if column.numbers is not None:
            for low, high in column.metadata.missing_ranges:
                is_usable &= ~((column.numbers >= low) & (column.numbers <= high))
    if len(parts) == 1:
        return Keys(parts[0], is_usable)
    return Keys(pc.binary_join_element_wise(*parts, arrays.from_texts([_BETWEEN_PARTS])[0]), is_usable)


def codes_that_are_nobody(ids: RawColumn, missing_codes: Sequence[str]) -> list[str]:
    """Where people are numbered in a run, as from 1 to 200, 99 is one of them, whatever it means in other columns."""
    numbers = {code: as_number(code) for code in missing_codes}
    positive = {code: number for code, number in numbers.items() if number is not None and number > 0}
    if not positive:
        return list(missing_codes)
    texts = pc.utf8_ltrim(identifiers(ids), "0")

    def is_in_a_run(number: float) -> bool:
        nearby = {number + step for step in range(-len(positive), len(positive) + 1)} - set(positive.values())
        return bool(arrays.is_among(texts, list(map(number_text, nearby))).any())

    return [code for code in missing_codes if code not in positive or not is_in_a_run(positive[code])]


def loosened(texts: pa.Array) -> pa.Array:
    """Without capitals, spaces and leading zeros."""
    if not arrays.to_mask(pc.string_is_ascii(texts)).all():
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKD"), r"[\p{Z}\p{Cf}]", "")
    texts = pc.utf8_ltrim(pc.replace_substring(pc.utf8_lower(texts), " ", ""), "0")
    if arrays.to_mask(pc.match_substring(texts, f"{_BETWEEN_PARTS}0")).any():
        texts = pc.replace_substring_regex(texts, f"{_BETWEEN_PARTS}0+", _BETWEEN_PARTS)
    return texts


def _is_gap(texts: pa.Array, missing_codes: Sequence[str]) -> np.ndarray:
    numbers = [number for number in map(as_number, missing_codes) if number is not None]
    marks = GAP_MARKS - {"na"} if _are_two_letter_codes(texts) else GAP_MARKS
    gaps = [*marks, *PLACEHOLDERS, *missing_codes, *map(number_text, numbers)]
    lengths = arrays.to_numbers(pc.utf8_length(texts), null=0)
    is_gap = lengths == 0
    suspects = np.flatnonzero(np.isin(lengths, list(map(len, gaps))))  # which spares a copy of all the keys
    is_gap[suspects] |= arrays.is_among(pc.utf8_lower(arrays.take(texts, suspects)), [gap.lower() for gap in gaps])
    return is_gap


def _are_two_letter_codes(texts: pa.Array) -> bool:
    """Among which NA is Namibia, or North America."""
    keys = [key for key in texts[:_KEYS_EXAMINED].unique().to_pylist() if key and key.lower() not in GAP_MARKS]
    codes = [key for key in keys if len(key) == 2 and key.isalpha()]
    return bool(codes) and len(codes) >= _LEAST_SHARE_OF_CODES * len(keys)
