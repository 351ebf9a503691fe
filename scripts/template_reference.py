"""Writes the reference at the end of docs/templates.md from the views: python scripts/template_reference.py"""

import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from types import ModuleType, NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from regpipe.report.document import Block
from regpipe.report.tidy import TidyTable
from regpipe.report.views import view_module
from regpipe.resources import ROOT, TEMPLATES

PAGE = ROOT / "docs/templates.md"
MARK = "<!-- The rest is written by scripts/template_reference.py. -->\n"
_WIDTH = 120
_NAMES = {bool: "yes/no", int: "count", float: "number", TidyTable: "table", NoneType: "none", list[Block]: "blocks"}


def template_names() -> list[str]:
    files = (ROOT / TEMPLATES).rglob("*.j2")
    return sorted(file.relative_to(ROOT / TEMPLATES).with_suffix("").as_posix() for file in files)


def records_of(module: ModuleType) -> list[type]:
    """Those that its template can meet: in its view, or as the argument of a table's macro."""
    found = [module.View]
    for name, value in vars(module).items():
        if is_dataclass(value) and value.__module__ == module.__name__ and not name.startswith("_"):
            found.append(value)
    for record in found:  # grows as others are found
        for hint in get_type_hints(record).values():
            found += [inner for inner in _records_in(hint) if inner not in found]
    return list(dict.fromkeys(found))[1:]


def _records_in(hint: Any) -> list[type]:
    if hint in (TidyTable, list[Block]):
        return []
    if is_dataclass(hint):
        return [hint]
    return [record for inner in get_args(hint) if not isinstance(inner, list) for record in _records_in(inner)]


def _type_name(hint: Any) -> str:
    origin = get_origin(hint)
    arguments = get_args(hint)
    if hint in _NAMES:
        return _NAMES[hint]
    if origin in (Union, UnionType):
        return " or ".join(map(_type_name, arguments))
    if origin is Literal:
        return " or ".join(f'"{value}"' for value in arguments)
    if origin in (list, set):
        return f"list of {_type_name(arguments[0])}"
    if origin is tuple:
        return f"({', '.join(map(_type_name, arguments))})"
    if origin is dict:
        return f"map from {_type_name(arguments[0])} to {_type_name(arguments[1])}"
    if origin is Callable:
        return "function"
    if is_dataclass(hint):
        return f"*{hint.__name__}*"
    if issubclass(hint, Enum):
        return hint.__name__.lower()
    if issubclass(hint, str):
        return "text"
    raise TypeError(f"a view holds plain values, and {hint} is none")


def _fields(record: type) -> list[str]:
    source = "".join(inspect.getsource(kind) for kind in record.__mro__ if is_dataclass(kind))
    comments = dict(re.findall(r"^    (\w+): .*?  # (.*)$", source, re.MULTILINE))
    hints = get_type_hints(record)
    described = []
    for field in fields(record):
        meaning = f": {comments[field.name]}" if field.name in comments else ""
        described.append(f"`{field.name}` ({_type_name(hints[field.name])}{meaning})")
    return described


def _item(heading: str, entries: list[str]) -> str:
    text = f"- {heading}: {', '.join(entries)}"
    return textwrap.fill(text, _WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)


def _entry(name: str) -> str:
    source = (ROOT / TEMPLATES / f"{name}.j2").read_text("utf-8")
    purpose = source.splitlines()[0].removeprefix("{#-").removesuffix("-#}").strip()
    lines = [textwrap.fill(f"**`{name}.j2`** {purpose}", _WIDTH, break_on_hyphens=False)]
    module = view_module(name)
    if module:
        _, *arguments = inspect.signature(module.build).parameters
        lines.append("")
        if arguments:
            lines.append(_item("`part` passes it", arguments))
        lines.append(_item("Names", _fields(module.View)))
        lines += [_item(f"*{record.__name__}*", _fields(record)) for record in records_of(module)]
    return "\n".join(lines)


def current_page() -> str:
    by_hand = PAGE.read_text("utf-8").partition(MARK)[0]
    return by_hand + MARK + "".join(f"\n{_entry(name)}\n" for name in template_names())


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
