"""The stages of one fitted model in memory, each run on first use. Their parameters say what each one needs."""

import inspect
import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType, NoneType
from typing import Any, get_args

from regpipe.errors import Problems
from regpipe.stages import analyses, preparation
from regpipe.study.settings import Settings


@cache
def stages_in(package: ModuleType) -> dict[str, str]:
    """The full name of each stage's module, by what it makes."""
    return {found.name: f"{package.__name__}.{found.name}" for found in pkgutil.iter_modules(package.__path__)}


def all_stages() -> dict[str, str]:
    return stages_in(preparation) | stages_in(analyses)


class Stages:
    """What a stage makes is an attribute. It is None where the stage needs a setting or an input that is None."""

    def __init__(self, settings: Settings, **already_made: Any) -> None:
        self.settings = settings
        vars(self).update(already_made)

    def __getattr__(self, name: str) -> Any:
        if name not in all_stages():
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        made = self.make(name)
        setattr(self, name, made)
        return made

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *all_stages()})

    def make(self, name: str) -> Any:
        return self._call(import_module(all_stages()[name]).run)

    def check(self) -> None:
        """Raises every refusal that a full run would meet, without the costly statistics."""
        where = ("models", self.settings["name"])
        problems = Problems()
        with problems.gather(*where):
            self.model  # noqa: B018  (made now, as every check needs it)
        problems.raise_any()
        for stage in map(import_module, stages_in(analyses).values()):
            if hasattr(stage, "check"):
                with problems.gather(*where, stage.KEY):
                    self._call(stage.check)
        problems.raise_any()

    def _call(self, function: Callable[..., Any]) -> Any:
        arguments: dict[str, Any] = {}
        parameters = inspect.signature(function).parameters.values()
        # Settings come first, so that no input is made for a stage that the study does not ask for.
        for parameter in sorted(parameters, key=lambda parameter: parameter.kind is not parameter.KEYWORD_ONLY):
            if parameter.kind is parameter.VAR_KEYWORD:
                arguments |= {name: getattr(self, name) for name in stages_in(analyses)}
                continue
            is_setting = parameter.kind is parameter.KEYWORD_ONLY
            value = self.settings[parameter.name] if is_setting else getattr(self, parameter.name)
            if value is None and NoneType not in get_args(parameter.annotation):
                return None
            arguments[parameter.name] = value
        return function(**arguments)
