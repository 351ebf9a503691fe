"""Numbers as people write them. Each convention is settled for a whole column, never cell by cell."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpipe.data import arrays
from regpipe.data.records import Reading
from regpipe.errors import refusal
from regpipe.names import quote

_UNITS = r"\p{Sc}|%"
_WITH_UNIT = rf"^([+-]?)(?:{_UNITS})? ?([+-]?[\d.,][\d.,' eE+-]*?) ?(?:{_UNITS})?$"
_KEPT_AS_TEXT = r"""^(?:'(.*)|="(.*)")$"""  # the two ways to stop a spreadsheet from reformatting a number


def _pattern(decimal: str) -> str:
    other = "," if decimal == "." else "."
    whole = rf"[1-9]\d{{0,2}}([{other} ']\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}|\d+"
    return rf"^[+-]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


@dataclass(frozen=True)
class Parsed:
    numbers: np.ndarray  # NaN where a cell is not a number
    decimal: str
    style: tuple[str, ...] = ()


def parse_numbers(cells: pa.Array, name: str, reading: Reading, decimal: str | None) -> Parsed:
    """A cell that does not follow the column's convention stays text, and is refused later if it is used."""
    decimal = decimal or reading.decimal
    plain = _plain_numbers(cells)
    if plain is not None and (decimal == "." or not arrays.matching(cells, r"\.").any()):
        return Parsed(plain, ".")
    if plain is not None and decimal is None and _usual_mark(reading, ".") == ".":
        return Parsed(plain, ".")
    bare = _bare(cells)
    fits = {mark: arrays.matching(bare, _pattern(mark)) for mark in ".,"}
    fits_both = fits["."] & fits[","]
    doubtful = fits_both & arrays.matching(bare, "[.,]")
    if decimal is None:
        decimal = _settle(bare, fits, doubtful, name, reading)
    grouped = fits[decimal] & arrays.matching(bare, r"\d[ ',]\d" if decimal == "." else r"\d[ '.]\d")
    accepted = fits[decimal].copy()
    # Among 2.5 and 7.25, a lone 6,186 may be a slip for 6.186, unless some cell such as 1,234.5 shows grouping.
    if (accepted & ~fits_both).any() and not (grouped & ~fits_both).any():
        accepted &= ~(doubtful & grouped)
    unit, has_other_unit = _unit(cells, accepted)
    accepted &= ~has_other_unit
    digits = pc.replace_substring_regex(bare, "[ ',+]" if decimal == "." else "[ '.+]", "")
    digits = arrays.take(pc.replace_substring(digits, ",", "."), np.flatnonzero(accepted))
    numbers = np.full(len(cells), np.nan)
    numbers[accepted] = arrays.to_numbers(pc.cast(digits, pa.float64()))
    numbers[np.isinf(numbers)] = np.nan
    found = {
        "decimal_comma": decimal == "," and (accepted & arrays.matching(bare, ",")).any(),
        "thousands": (accepted & grouped).any(),
        "percent": unit == "%",
        "currency": unit not in ("", "%"),
    }
    return Parsed(numbers, decimal, tuple(style for style, seen in found.items() if seen))


def decimals_seen(samples: list[pa.Array]) -> tuple[str, ...]:
    """The marks that can only be decimal marks in the columns that mostly hold numbers."""
    if not samples:
        return ()
    cells = pa.concat_arrays(samples)
    marked = np.flatnonzero(arrays.matching(cells, "[.,]"))
    bare = _bare(arrays.take(cells, marked))
    point = arrays.matching(bare, _pattern("."))
    comma = arrays.matching(bare, _pattern(","))
    column = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])[marked]
    # A tick-all question that holds 1,2 and 1,2,4 says nothing about decimals.
    has_other_text = np.isin(column, column[~point & ~comma & arrays.matching(bare, r"\d")])
    only = {".": point & ~comma, ",": comma & ~point}
    return tuple(mark for mark, mask in only.items() if (mask & ~has_other_text).any())


def _plain_numbers(cells: pa.Array) -> np.ndarray | None:
    try:
        numbers = arrays.to_numbers(pc.cast(cells, pa.float64()))
    except pa.ArrowInvalid:
        return None
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _bare(cells: pa.Array) -> pa.Array:
    """Without outer spaces and units, and with one kind of minus, space and apostrophe."""
    if not arrays.to_mask(pc.string_is_ascii(cells)).all():
        for odd, usual in {"[−–]": "-", r"\p{Zs}": " ", "’": "'", "．": ".", "，": ","}.items():
            cells = pc.replace_substring_regex(cells, odd, usual)
        if arrays.matching(cells, "[０-９]").any():
            for digit in range(10):
                cells = pc.replace_substring(cells, chr(ord("０") + digit), str(digit))
    cells = pc.utf8_trim_whitespace(cells)
    if arrays.matching(cells, "^['=]").any():
        cells = pc.replace_substring_regex(cells, _KEPT_AS_TEXT, r"\1\2")
    if arrays.matching(cells, _UNITS).any():
        cells = pc.replace_substring_regex(cells, _WITH_UNIT, r"\1\2")
    return cells


def _usual_mark(reading: Reading, written: str) -> str | None:
    """The decimal mark that the file as a whole implies for a column of cells such as 1.234 or 1,234."""
    seen = reading.decimals_seen
    if reading.delimiter == ";":
        if seen == (",",) or (not seen and written == ","):
            return ","
        return "." if seen == (".",) and written == "." else None
    if len(seen) == 1:
        return seen[0]
    if seen:  # both marks, so it takes both signs of a point
        return "." if written == "." and reading.delimiter == "," else None
    return "." if written == "." or reading.delimiter == "," else None


def _settle(bare: pa.Array, fits: dict[str, np.ndarray], doubtful: np.ndarray, name: str, reading: Reading) -> str:
    point = (fits["."] & ~fits[","]).sum()
    comma = (fits[","] & ~fits["."]).sum()
    if point or comma or not doubtful.any():
        return "." if point >= comma else ","
    example = bare[int(doubtful.argmax())].as_py()
    written = "." if "." in example else ","
    mark = _usual_mark(reading, written)
    if mark is None or (doubtful & ~arrays.matching(bare, f"[{written}]")).any():
        raise refusal(
            f"In column {quote(name)}, {quote(example)} could be a decimal or a number in the thousands. "
            'Say which mark is the decimal mark under data, as decimal: "," or decimal: "."'
        )
    return mark


def _unit(cells: pa.Array, is_number: np.ndarray) -> tuple[str, np.ndarray]:
    """The column's commonest unit, and the numbers that conflict with it."""
    marked = is_number & arrays.matching(cells, _UNITS)
    if not marked.any():
        return "", marked
    found = pc.extract_regex(arrays.take(cells, np.flatnonzero(marked)), f"(?P<unit>{_UNITS})").field("unit")
    codes, units = arrays.encode(found)
    unit = units[int(np.bincount(codes).argmax())].as_py()
    conflict = marked & ~arrays.matching(cells, f"[{unit}]")
    if unit == "%":  # 0.5 beside 50% could be either; a bare amount beside $5 is the same thing
        conflict |= is_number & ~marked & ~arrays.matching(cells, r"^\s*0\s*$")
    return unit, conflict


def as_typed(numbers: np.ndarray) -> np.ndarray:
    """Stata stores 3.3 in single precision, which reads as 3.2999999523 and would fall below a cut at 3.3."""
    with np.errstate(over="ignore"):
        singles = numbers.astype(np.float32)
    suspects = np.flatnonzero((singles == numbers) & (numbers != np.rint(numbers)))
    if not len(suspects):
        return numbers
    shortest = pc.cast(arrays.from_numbers(singles[suspects]), pa.string())
    mended = numbers.copy()
    mended[suspects] = arrays.to_numbers(pc.cast(shortest, pa.float64()))
    return mended
