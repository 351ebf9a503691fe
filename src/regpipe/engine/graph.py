"""The graph of rules, as read from the Snakefile."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from regpipe.resources import CACHE

Scope = Literal["study", "model", "fit"]  # a rule runs once, or once for each model or fit


@dataclass(frozen=True)
class Input:
    rule: str
    is_optional: bool = False
    takes_first: bool = False


@dataclass(frozen=True)
class Setting:
    name: str
    is_required: bool = False


@dataclass(frozen=True)
class Rule:
    name: str
    doing: str  # the words that show its progress
    scope: Scope
    inputs: dict[str, Input]
    settings: dict[str, Setting]
    conditions: list[Setting]  # required, but not passed to the function
    outputs: dict[str, str]  # with their wildcards
    log: str


def stored_path(rule: str, folder: str = "") -> Path:
    """Where a rule's result is kept. `folder` is that of its model or fit."""
    return CACHE / rule / f"{folder or 'study'}.pkl"
