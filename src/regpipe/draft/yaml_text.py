"""Writing the lines of a study file, switched on or off."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from regpipe.names import number_text

CONFIRM = "CONFIRM"


def flow(value: Any) -> str:
    """On one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    if value is None:
        return "null"
    if not isinstance(value, str):
        return number_text(value)
    is_plain = re.fullmatch(r"-?\w[\w./-]*( [\w./-]+)*", value) and value.lower() != "null"
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def line(indent: str, text: str, doubts: Sequence[str], *, is_active: bool) -> str:
    """One that is not active is a comment."""
    written = f"{indent}{text}" if is_active else f"{indent}# {text}"
    mark = CONFIRM if is_active else "Guess"
    return f"{written}  # {mark}: {'; '.join(doubts)}" if doubts else written


def guessed_entry(name: str, keys: dict[str, Any], doubts: Sequence[str], *, is_active: bool) -> str:
    declaration = flow(keys | {"guessed": [key for key in keys if key != "column"]})
    return line("  ", f"{flow(name)}: {declaration}", doubts, is_active=is_active)
