"""The word lists in words.toml, and the words of a name."""

import re
import tomllib
from functools import cache
from pathlib import Path

from regpipe.names import fold

UNSPACED = re.compile(r"[\u4e00-\u9fff]")  # a character of Chinese, which has no spaces
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def any_of(key: str) -> re.Pattern[str]:
    """Matches any entry of a list, such as "id.person"."""
    return re.compile(f"(?:{'|'.join(entries(key))})")


def entries(key: str) -> list[str]:
    section, name = key.split(".")
    return _lists()[section][name].split()


def words_of(text: str) -> list[str]:
    """ResponseId, response_id and "Response ID" have the same two."""
    return _WORD.findall(fold(_CAMEL_HUMP.sub(" ", text)))


def length_in_letters(text: str) -> int:
    """A Chinese character says about as much as three."""
    return len(text) + 2 * len(UNSPACED.findall(text))


def squeezed(text: str) -> str:
    return "".join(words_of(text))


def is_listed(text: str, key: str) -> bool:
    return bool(any_of(key).fullmatch(squeezed(text)))


def has_listed_word(text: str, key: str) -> bool:
    return any(map(any_of(key).fullmatch, words_of(text)))


def keywords(text: str) -> list[str]:
    """The words that say what a question is about."""
    text = any_of("names.unspaced_filler").sub(" ", text)
    text = re.sub(r"n['’]t\b", " not", text)
    return [word for word in words_of(text) if not (word.isdigit() or any_of("names.filler").fullmatch(word))]
