"""Comparing and quoting the names and answers that people type."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_SIGNED_NUMBER = re.compile(r"\s*[+-][\d.,]+(e[+-]?\d+)?")


def tidy(text: str) -> str:
    """One spelling of accents and spaces, and nothing that cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """The form in which two spellings of one name or answer are equal."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold().replace("’", "'")


def as_number(text: str) -> float | None:
    plain = text.strip().replace("−", "-").replace("–", "-")
    return float(plain) if _NUMBER.fullmatch(plain) else None


def number_text(number: float) -> str:
    """906.0 is "906"."""
    return str(int(number)) if float(number).is_integer() and abs(number) < 1e16 else repr(float(number))


def matches(name: str, candidates: Iterable[str]) -> list[str]:
    """The candidates that `name` means. An exact match wins over those that differ in case or spaces."""
    candidates = list(candidates)
    if name in candidates:
        return [name]
    folded = fold(name)
    return [candidate for candidate in candidates if fold(candidate) == folded]


def near_match(name: str, candidates: Iterable[str]) -> str:
    """A sentence that suggests the closest candidate, or nothing."""
    by_fold = {fold(candidate): candidate for candidate in candidates}
    close = difflib.get_close_matches(fold(name), by_fold, n=1, cutoff=0.65)
    return f" Did you mean {quote(by_fold[close[0]])}?" if close else ""


def quote(text: str) -> str:
    text = tidy(text)
    return f'"{text}"' if len(text) <= 120 else f'"{text[:117]}..."'


def listing(items: Sequence[str], most: int = 6) -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def inert(text: str) -> str:
    """Text for a CSV cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _SIGNED_NUMBER.fullmatch(text)
    return f"'{text.lstrip()}" if is_formula else text
