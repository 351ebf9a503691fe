"""What each template is shown. The template a/b.j2 gets the `View` that `build` in the module a.b makes."""

from dataclasses import fields
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from regpipe.resources import ROOT, TEMPLATES

_HERE = Path(__file__).parent


@cache
def view_module(name: str) -> ModuleType | None:
    """None for a template that is shown nothing, such as one that only puts parts in order."""
    has_module = (_HERE / f"{name}.py").is_file() or (_HERE / name / "__init__.py").is_file()
    if not has_module or not (ROOT / TEMPLATES / f"{name}.j2").is_file():
        return None
    module = import_module(f"{__name__}.{name.replace('/', '.')}")
    return module if hasattr(module, "build") else None


def view_names(name: str) -> list[str]:
    module = view_module(name)
    return [field.name for field in fields(module.View)] if module else []
