"""Snakemake's --configfile and --config, which change a study for one run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from regpipe.study.load import StudyFile, load_study, read_tree, validate
from regpipe.study.yaml_tree import Tree


@dataclass(frozen=True)
class Overrides:
    files: tuple[Path, ...] = ()
    entries: tuple[str, ...] = ()  # as typed: key=value

    def __bool__(self) -> bool:
        return bool(self.files or self.entries)


NO_OVERRIDES = Overrides()


def load_overridden(folder: Path, overrides: Overrides) -> StudyFile:
    """Each file and entry changes just the keys that it gives.

    A file with its own data and models is a whole study, and takes nothing from the study file: in a clone, the
    example's scales and models would otherwise leak into it.
    """
    if not overrides:
        return load_study(folder)
    trees = [Tree(file.read_bytes()) for file in overrides.files]
    if not any(_is_a_whole_study(tree.data) for tree in trees):
        trees.insert(0, read_tree(folder))
    keys: dict[str, Any] = {}
    for layer in [*(tree.data for tree in trees), *map(_entry, overrides.entries)]:
        keys = _merged(keys, layer)
    return StudyFile(folder, validate(keys), {})


def _is_a_whole_study(keys: Any) -> bool:
    return isinstance(keys, dict) and "models" in keys and isinstance(keys.get("data"), dict) and "path" in keys["data"]


def _entry(entry: str) -> dict[str, Any]:
    """Text stays as it is typed, as in a study file."""
    key, _, value = entry.partition("=")
    is_structured = value.lstrip().startswith(("[", "{"))
    return {key: Tree(value.encode()).data if is_structured else value or None}


def _merged(keys: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(keys)
    for key, value in changes.items():
        are_both_mappings = isinstance(value, dict) and isinstance(keys.get(key), dict)
        merged[key] = _merged(keys[key], value) if are_both_mappings else value
    return merged
