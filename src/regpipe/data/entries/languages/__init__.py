"""The stock answers of each language, from the files in this folder. docs/data-files.md gives their keys."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Any

from regpipe.names import fold

_UNWRITTEN = re.compile(r"[\u0300-\u036f'‘`]")  # accents and apostrophes
_BETWEEN_WORDS = re.compile(r"(?:_|[^\w<>≤≥+{}])+")
_CHOICE = re.compile(r"[()]")
_BAR = re.compile(r"\|(?![^(]*\))")


class Language:
    def __init__(self, entries: dict[str, Any]) -> None:
        self.entries = entries
        self._spellings = [(re.compile(pattern), same) for pattern, same in entries.get("spellings", ())]
        self._letters = str.maketrans(*entries.get("letters", ("", "")))
        self.key = lru_cache(maxsize=4096)(self._key)

    def _key(self, text: str) -> str:
        """The form in which all the ways to type one answer are equal."""
        text = _bare(text).translate(self._letters)
        for pattern, same in self._spellings:
            text = pattern.sub(same, text)
        return text

    def keys(self, wordings: str) -> list[str]:
        """Of every answer that an entry stands for."""
        return list(dict.fromkeys(filter(None, map(self._key, spelt_out(wordings)))))

    def _listed(self, name: str) -> frozenset[str]:
        return frozenset(self.keys("|".join(self.entries.get(name, ()))))

    @cached_property
    def no_answer(self) -> frozenset[str]:
        return self._listed("no_answer")

    @cached_property
    def unsure(self) -> frozenset[str]:
        return self._listed("unsure")

    @cached_property
    def middles(self) -> frozenset[str]:
        return self._listed("middles")

    @cached_property
    def subjects(self) -> list[list[str]]:
        """What a rating may be of, each in all its wordings."""
        return list(map(self.keys, self.entries.get("subjects", ())))

    @cached_property
    def units(self) -> frozenset[str]:
        return self._listed("units")


@cache
def languages() -> list[Language]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return [Language(tomllib.loads(file.read_text("utf-8"))) for file in files]


def spelt_out(wordings: str) -> Iterator[str]:
    """Both very good and good, for "(very|) good". A bar outside brackets parts whole answers."""
    for wording in _BAR.split(wordings):
        pieces = [piece.split("|") for piece in _CHOICE.split(wording)]
        yield from map("".join, product(*pieces))


def _bare(text: str) -> str:
    """Without case, accents or punctuation."""
    letters = _UNWRITTEN.sub("", unicodedata.normalize("NFD", fold(text)))
    return _BETWEEN_WORDS.sub(" ", letters).strip()
