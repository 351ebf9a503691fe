"""What to say of a key or a value that the study file does not have."""

import difflib
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_origin

from regpipe.errors import Where
from regpipe.names import fold, listing, near_match, quote
from regpipe.study.schema import Section, Study

Place = tuple[str, ...]  # the keys that lead to a section, without the user's own names

_TOP = ""
_USUAL_PLACES = (_TOP, "data", "models")
_EACH = {"models": "a model", "variables": "a variable", "scales": "a scale"}
_LIKE_A_SLIP = 0.85


def unknown_key(where: Where) -> str:
    key = str(where[-1])
    place = _place_of(where[:-1])
    keys = list(_sections()[place].model_fields)
    unknown = f"{quote(key)} is not a key that regpipe knows here."
    # A key of this section comes last, and so wins over any other meaning of the word.
    hints = _homes() | _hints_for_keys(place) | {_plain(own): f"Did you mean {quote(own)}?" for own in keys}
    meant = difflib.get_close_matches(_plain(key), hints, n=1, cutoff=_LIKE_A_SLIP)
    if meant:
        return f"{unknown} {hints[meant[0]]}"
    return unknown + (near_match(key, keys) or f" Check its indentation. The keys here are {listing(keys, 30)}.")


def unknown_value(where: Where, value: object, expected: str) -> str:
    """`expected` is pydantic's wording, as in 'sum' or 'mean'."""
    keys = [key for key in where if isinstance(key, str) and key != "[key]"]
    should_be = f"{' > '.join(keys)} should be {expected}"
    if not isinstance(value, str):
        return f"{should_be}."
    for entry in _entries():
        if entry.get("of") == keys[-1] and _plain(value) in map(_plain, entry["values"]):
            return f"{should_be}, not {quote(value)}. {_hint(entry)}"
    allowed = re.findall(r"'([^']*)'", expected)
    pieces = re.split(r" *, *", fold(value))
    if len(pieces) > 1 and isinstance(where[-1], int) and set(pieces) <= set(allowed):
        return f"{' > '.join(keys)} is a list. Put it in brackets: [{', '.join(pieces)}]"
    return f"{should_be}, not {quote(value)}.{near_match(value, allowed)}"


def _plain(word: str) -> str:
    return re.sub(r"[ _.-]", "", fold(word)).removesuffix("s")


@cache
def _entries() -> list[dict[str, Any]]:
    words = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [*words["lacking"], *words["renamed"]]


def _hint(entry: dict[str, Any]) -> str:
    if "advice" in entry:
        return str(entry["advice"])
    return f"regpipe does not offer {entry['what']}. {entry.get('instead', '')}".strip()


def _hints_for_keys(place: Place) -> dict[str, str]:
    under = place[-1] if place else _TOP
    fitting = [entry for entry in _entries() if under in entry.get("under", _USUAL_PLACES)]
    return {_plain(key): _hint(entry) for entry in fitting for key in entry.get("keys", ())}


def _homes() -> dict[str, str]:
    """Where each key of the schema belongs."""
    places = defaultdict(list)
    for place, section in _sections().items():
        for word in set(map(_plain, section.model_fields)):
            places[word].append(_in_words(place))
    return {word: f"It belongs {', or '.join(found)}." for word, found in places.items()}


def _in_words(place: Place) -> str:
    if not place:
        return "at the top level, with no indentation"
    if place[0] not in _EACH:
        return f"under {' > '.join(place)}"
    if len(place) == 1:
        return f"under {_EACH[place[0]]}'s name in {place[0]}"
    return f"under {_EACH[place[0]]}'s {' > '.join(place[1:])}"


@cache
def _sections() -> dict[Place, type[Section]]:
    return dict(_sections_from(Study, ()))


def _sections_from(section: type[Section], place: Place) -> Iterator[tuple[Place, type[Section]]]:
    yield place, section
    for key, field in section.model_fields.items():
        for inner in _sections_in(field.annotation):
            yield from _sections_from(inner, (*place, key))


def _sections_in(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _place_of(where: Where) -> Place:
    """Under variables, scales and models, the next key is a name of the user's. A number is a position in a list."""
    place: Place = ()
    keys = (key for key in where if isinstance(key, str))
    for key in keys:
        if get_origin(_sections()[place].model_fields[key].annotation) is dict:
            next(keys)
        place = (*place, key)
    return place
