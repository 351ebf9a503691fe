"""The Jinja environment that templates run in, and the helpers that all of them have."""

from dataclasses import fields, is_dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from regpipe.names import tidy
from regpipe.report import numbers, phrases
from regpipe.report.templates import study_files
from regpipe.resources import ROOT, TEMPLATES

HELPERS: dict[str, Any] = {
    "amount": numbers.amount,
    "beside": numbers.beside,
    "bounded": numbers.bounded,
    "count": numbers.count,
    "exact": numbers.exact,
    "fixed": numbers.fixed,
    "percent": numbers.percent,
    "share": numbers.share,
    "each": phrases.each,
    "is_": phrases.is_,
    "opening": phrases.opening,
    "p_is": phrases.p_is,
    "series": phrases.series,
}


def environment(folder: Path) -> SandboxedEnvironment:
    """A template in the study folder takes the place of regpipe's."""
    folder = folder.resolve()
    return _environment(folder, tuple((file, hash(file.read_bytes())) for file in study_files(folder)))


@lru_cache(maxsize=4)
def _environment(folder: Path, contents: tuple[tuple[Path, int], ...]) -> SandboxedEnvironment:
    """`contents` only keeps a warm process from missing a template that is new or has changed."""
    sandbox = SandboxedEnvironment(
        loader=jinja2.FileSystemLoader([folder / TEMPLATES, ROOT / TEMPLATES], encoding="utf-8-sig"),
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="regpipe-%s.cache"),
        autoescape=True,
        undefined=_Unknown,
        finalize=_printable,
    )
    sandbox.globals |= HELPERS
    return sandbox


def _printable(value: Any) -> Any:
    return tidy(value) if type(value) is str and not value.isprintable() else value


class _Unknown(jinja2.StrictUndefined):
    """Fails in words that an author can act on."""

    __slots__ = ()

    def __init__(self, hint: str | None = None, obj: Any = None, name: str | None = None, **others: Any) -> None:
        if hint is None and is_dataclass(obj):
            names = ", ".join(field.name for field in fields(obj))
            hint = f'nothing is named "{name}" in this record, which has {names}'
        elif hint is None:
            hint = f'nothing is named "{name}"'
        super().__init__(hint, obj, name, **others)
